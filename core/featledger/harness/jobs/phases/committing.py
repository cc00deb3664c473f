"""Commit: one journal entry and one commit for the work in hand, whether it is done or given up."""

from dataclasses import replace

from featledger import gate
from featledger.harness.jobs.git import gitwork
from featledger.harness.jobs.phases import journalling
from featledger.harness.jobs.state.halting import Halt, Interrupted
from featledger.harness.jobs.state.shift import Shift
from featledger.harness.jobs.state.standing import move_back, moved_to
from featledger.harness.jobs.state.task import Task, entry_of, spared, tries_used
from featledger.harness.jobs.turns.prompts import fenced
from featledger.model.items import State
from featledger.model.jobs import Ending, Phase
from featledger.model.runs import Proof
from featledger.model.text import shorten
from featledger.model.view import Entry
from featledger.snapshot.settings import read_config

_REFUSED = "git refused the commit"
_ABOUT_MESSAGES = (
    "If it is the message that was refused, commit the work yourself: your subject is then used."
)
_OUTPUT_LENGTH = 6000
_SUBJECT_LENGTH = 72
_NO_ITEM = {"repair": "Mend the project check", "comments": "Address review comments"}


def step(shift: Shift) -> Phase:
    task = shift.task
    assert task
    if not task["blocker"]:
        return _commit_work(shift, task)
    if put_aside(shift, task, task["blocker"], block=True) and task["verdict"].startswith(_REFUSED):
        raise Halt(f"Not even the ledger alone can be committed: {task['verdict']}")
    return Phase.SMOKE


def put_aside(shift: Shift, task: Task, why: str, *, block: bool) -> str | None:
    """Moves the half-done work to a branch, and the statuses back. Gives git's refusal, if any."""
    project, name = shift.project, _name(shift, task)
    if not task["aside"]:
        label = name if shift.job.key else task["kind"]
        stem = "".join(each if each.isascii() and each.isalnum() else "-" for each in label).strip("-")
        task["aside"] = gitwork.free_branch(project, f"job-{shift.job.number}-{stem[:40]}".rstrip("-"))
        shift.save()
    message = f"Unfinished: {_subject(shift, task)}\n\n{why}\n"
    aside = (
        task["aside"] if gitwork.set_aside(project, task["aside"], message, spared(project, task)) else None
    )
    if aside:
        why = f"{why.rstrip('.')}. The half-done work is on the branch {aside}."
    entry = _move_statuses_back(shift, task, code_went=bool(aside), block=block)
    if block := block and entry is not None:
        gate.block(project, shift.job.key or "", why)
    done = "blocked" if block else "set aside"
    # A mistyped agent command is no news for the journal, and is not worth a commit.
    endings = {turn.ending for turn in shift.job.turns[task["first_turn"] :]}
    if block or aside or endings != {Ending.CANNOT_RUN}:
        journalling.write(shift, task, f"{name} was {done}", f"{_subject(shift, task)}\n{why}")
    refusal = commit_records(shift, f"{'Block' if block else 'Set aside'} {_subject(shift, task)}", why)
    shift.say("job", f"{name} was {done}. {why}")
    _close(shift, result=done.replace(" ", "_"), aside=aside)
    return refusal


def commit_records(shift: Shift, subject: str, body: str = "") -> str | None:
    """The ledger, the backlog and the journal alone. If git refuses, they go with the next commit."""
    project = shift.project
    names = [name for name in gitwork.changed(project) if project.is_record(name)]
    if refusal := _commit(shift, names, subject, body) if names else None:
        shift.say("error", f"The ledger and the journal are not committed: {shorten(refusal, 300)}")
    return refusal


def _move_statuses_back(shift: Shift, task: Task, *, code_went: bool, block: bool) -> Entry | None:
    """Gives the item in hand, unless a person has taken it off the list."""
    snapshot = shift.look()
    entry = entry_of(snapshot, shift.job.key)
    entry = None if entry is None or entry.state is State.DEPRECATED else entry
    passed = moved_to(State.PASSING, task["before"], snapshot) if code_went else []
    in_hand = [entry] if entry and (block or entry.state is not State.BLOCKED) else []
    move_back(shift.project, task["before"], passed + in_hand)
    return entry


def _commit_work(shift: Shift, task: Task) -> Phase:
    project, subject = shift.project, _subject(shift, task)
    entry = entry_of(shift.look(), shift.job.key)
    if entry and _is_in_doubt(shift, entry):
        if task["journal"]:
            journalling.take_back(shift, task)
        return Phase.VERIFY
    tries = tries_used(shift.job, task["first_turn"])
    result = "passed" if entry and entry.item.command else "claimed"
    event = {"passed": "passed", "claimed": "was claimed"}[result] if entry else "is done"
    lead = f"{subject}\nDone on try {tries}: {task['verdict']}"
    journalling.write(shift, task, f"{_name(shift, task)} {event}", lead)

    def attempt(subject: str) -> str | None:
        names = gitwork.without(gitwork.changed(project), spared(project, task))
        return _commit(shift, names, subject, task["verdict"])

    before = gitwork.changed_code(project)
    refusal = attempt(subject)
    # A hook may have wanted another style of message, or have formatted the files and failed to say so.
    if refusal and (task["subject"] or gitwork.changed_code(project) != before):
        refusal = attempt(task["subject"] or subject)
    if refusal:
        journalling.take_back(shift, task)
        task["verdict"] = shorten(f"{_REFUSED}: {refusal}", 200)
        task["failure"] = f"The work passed, but {_REFUSED}. {_ABOUT_MESSAGES}\n{fenced(refusal)}"
        shift.say("sent_back", task["verdict"])
        return Phase.CODE
    commit = project.head().commit or ""
    shift.say("job", f"Committed {commit[:7]}: {subject}")
    _close(shift, result=result, commit=commit)
    return Phase.SMOKE


def _is_in_doubt(shift: Shift, entry: Entry) -> bool:
    """While the job rested, a person may have stashed the work, or committed something that breaks it."""
    rested = "rested" in shift.progress or "left" in shift.progress
    return entry.state is not State.PASSING or (rested and entry.proof is Proof.STALE)


def _commit(shift: Shift, names: list[str], subject: str, body: str) -> str | None:
    """What git and its hooks printed, if they refused."""
    message = f"{shorten(subject, _SUBJECT_LENGTH)}\n\n{body}\n\nFeatledger-Job: {shift.job.number}\n"
    timeout = read_config(shift.project.root).timeout
    outcome = gitwork.commit(shift.project, names, message, timeout, shift.signal)
    if outcome.exit_code == 0:
        return None
    if shift.signal.is_set():
        raise Interrupted
    silent = (
        f"A hook was still running after {timeout:g} s." if outcome.stopped else "A hook failed silently."
    )
    return outcome.text.strip()[-_OUTPUT_LENGTH:] or silent


def _close(shift: Shift, result: str, commit: str | None = None, aside: str | None = None) -> None:
    job = shift.job
    closed = (
        replace(work, result=result, commit=commit, aside=aside) if work.key == job.key else work
        for work in job.work
    )
    shift.look()
    del shift.progress["task"]
    shift.save(work=tuple(closed), key=None, attempt=0, phase=Phase.SMOKE)


def _name(shift: Shift, task: Task) -> str:
    return work.id if (work := shift.job.in_hand) else f"The {task['kind'].replace('comments', 'rework')}"


def _subject(shift: Shift, task: Task) -> str:
    return shorten(f"{work.id}: {work.title}", 200) if (work := shift.job.in_hand) else _NO_ITEM[task["kind"]]
