"""The commands that a commit still holds for its passing items, though the person has replaced them.

That edit is theirs to commit. Until they do, a job's commit says that the old command passes.
"""

from collections.abc import Sequence
from contextlib import closing

from featledger.controls.apart import run_apart
from featledger.controls.other_code import Check, OtherCode
from featledger.controls.scratch import Scratch
from featledger.jobs.context import JobContext
from featledger.jobs.landing.recheck import Fault
from featledger.jobs.turns.prompts import fenced
from featledger.ledger.match import match_items
from featledger.model.items import State
from featledger.model.runs import Verdict
from featledger.model.secrets import mask
from featledger.model.snapshot import Entry
from featledger.project import Project
from featledger.store.branches import load_branch_state

_OUTPUT_LENGTH = 4000


def replaced_checks(project: Project, entries: Sequence[Entry]) -> list[Check]:
    """HEAD's checks of these items, where they differ. One that nobody ever accepted is not run."""
    head = project.head()
    if (data := project.committed(head, project.name)) is None:
        return []
    committed, timeout = project.parse(data).items, project.read_config().timeout
    with project.store.reading() as db:
        marks = load_branch_state(db, project.name, project.branch_name(head))
    places = match_items(committed, [entry.item for entry in entries]).old_of
    pairs = ((entry, committed[at]) for entry, at in zip(entries, places, strict=True) if at is not None)
    return [
        Check(entry.id, old.command, old.timeout or timeout, old.cwd)
        for entry, old in pairs
        if old.state is State.PASSING and old.command
        if (old.command, old.cwd) != (entry.item.command, entry.item.cwd)
        if marks and old.spec_hash in marks.peek(entry.key).retired
    ]


def fault_among(context: JobContext, checks: Sequence[Check], commit: str) -> Fault | None:
    """What keeps the commit from passing these. It is the work's fault only if its parent passes."""
    project = context.project
    scratch = Scratch(project, project.read_config(), context.cancel, lambda *_: None, lambda _: None)
    with closing(scratch):
        results = run_apart(scratch, checks, OtherCode(commit))
        context.raise_if_stopped()
        for check, result in results.items():
            if result and result.judgement.verdict is Verdict.PASS:
                continue
            before = scratch.run_each([check], OtherCode(f"{commit}^"))[check]
            context.raise_if_stopped()
            if result and before and before.judgement.verdict is Verdict.PASS:
                output = fenced(f"$ {mask(check.command)}\n{mask(result.outcome.text)[-_OUTPUT_LENGTH:]}")
                return Fault(f"on the merged code the committed command of {check.id} fails", output)
            cause = f"the committed command of {check.id} gives no pass, so commit your edit of it"
            return Fault(cause, certain=False)
    return None
