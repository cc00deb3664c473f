"""Making one commit on HEAD out of a candidate: its code by git's merge, and its records item by item."""

from pathlib import Path

from featledger.gate.writes import read_if_there
from featledger.git import picks, worktrees
from featledger.git.commits import list_commits, read_commit
from featledger.git.diffs import changed_files
from featledger.git.repository import repository_at
from featledger.jobs.context import Interrupted, JobContext
from featledger.jobs.landing import checkpoints, records
from featledger.jobs.landing.candidates import Candidate
from featledger.jobs.landing.recheck import Fault
from featledger.jobs.turns.prompts import fenced
from featledger.ledger.match import match_items
from featledger.ledger.writer import StateEdits
from featledger.model.items import Item, State
from featledger.model.runs import Proof
from featledger.model.secrets import mask
from featledger.model.snapshot import Entry
from featledger.model.text import name_some, one_line
from featledger.project import Project

LABEL = "the work that is to land"  # in conflict markers
_OUTPUT_LENGTH = 6000


class Refusal(Exception):
    """The candidate cannot be committed here. The tree may hold half of it."""

    def __init__(self, fault: Fault, made: str = "") -> None:
        super().__init__(fault.cause)
        self.fault = fault
        self.made = made  # as from `checkpoints.own_files`


def tree_at(project: Project, root: Path) -> Project:
    """The same ledger in another worktree."""
    return Project(root, (root / project.name,), repository_at(root), project.read_only)


def code_of(project: Project, old: str, new: str) -> list[str]:
    """The files that differ between two commits, but for the records."""
    return [name for name in changed_files(project.root, new, old) if not project.is_record(name)]


def needs_check(project: Project, candidate: Candidate) -> bool:
    return candidate.result == "passed" or bool(code_of(project, candidate.base, candidate.commit))


def stack(context: JobContext, home: Project, candidate: Candidate) -> None:
    """Commits the candidate on HEAD, through the person's hooks. Raises Refusal."""
    project, base, commit = context.project, candidate.base, candidate.commit
    root, head = project.root, project.head().commit or ""
    code = code_of(project, base, commit)
    if marked := picks.with_markers(root, commit, code, LABEL):
        raise Refusal(Fault(f"conflict markers are left in {_some(marked)}"))
    checkpoints.save_edits_of(context, code)
    if conflicts := picks.pick(root, base, commit, LABEL, project.is_record):
        fault = Fault(f"it conflicts with newer commits in {_some(conflicts)}")
        raise Refusal(fault, checkpoints.own_files(context, code, {}))
    texts = records.merge_commits(project, base, head, commit)
    if candidate.root:
        records.carry_records(tree_at(project, Path(candidate.root)), project, candidate.key)
        if ledger := records.records_to_commit(project, candidate.key).get(project.name):
            texts[project.name] = ledger
    for name in texts.keys() - {project.name}:
        if read_if_there(root / name) == project.committed(project.head(), name):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(texts[name])
    if ledger := texts.get(project.name) or project.committed(project.head(), project.name):
        texts[project.name] = _without_stale_passes(context, ledger, candidate)
    worktrees.stage_texts(root, texts)
    if list_commits(root, f"{base}..{commit}") == [commit] and picks.is_staged(root, commit):
        worktrees.reset(root, commit)  # it has been through the hooks just as it is
    else:
        _commit(context, candidate, checkpoints.own_files(context, code, texts))
    if not candidate.root:
        records.take_curation(home, project)


def _without_stale_passes(context: JobContext, data: bytes, candidate: Candidate) -> bytes:
    """The ledger without the passes that no recheck will vouch for.

    Some were found broken, as by a commit of the person's. Others the person has withdrawn in an edit
    that is theirs to commit, and a job runs the commands of those no more.
    """
    project, entries = context.project, context.snapshot().entries
    ledger, parent = (
        project.parse(data),
        project.parse(project.committed(project.head(), project.name) or data),
    )
    places = match_items([entry.item for entry in entries], ledger.items).old_of
    earlier = match_items(parent.items, ledger.items).old_of
    stale = []
    for item, place, old in zip(ledger.items, places, earlier, strict=True):
        entry = None if place is None else entries[place]
        if item.state is not State.PASSING or (entry and entry.state is State.PASSING):
            continue
        if entry and entry.proof is Proof.REGRESSED and entry.key != candidate.key:
            stale.append((item, State.FAILING))
        elif old is not None and _is_withdrawn(entry, parent.items[old]) and needs_check(project, candidate):
            stale.append((item, State.NOT_STARTED))
    if not stale:
        return data
    edits = StateEdits(ledger)
    for item, state in stale:
        edits.set(item, state, evidence=None, reason=None, word="")
    return edits.finish().data


def _is_withdrawn(entry: Entry | None, committed: Item) -> bool:
    """Whether it is the person who keeps the item from passing. A commit that lands again brings its pass."""
    if entry is None or committed.state is State.PASSING:
        return True
    return entry.state in (State.BLOCKED, State.DEPRECATED) and entry.state is not committed.state


def _commit(context: JobContext, candidate: Candidate, made: str) -> None:
    root, timeout = context.project.root, context.project.read_config().timeout
    if candidate.commit == candidate.base:
        message = f"Record the work on {one_line(candidate.id)}\n\nFeatledger-Job: {context.job.number}\n"
    else:
        message = read_commit(root, candidate.commit, with_body=True).subject
    outcome = worktrees.commit_staged(root, message, timeout, context.signal)
    if outcome.exit_code == 0:
        return
    if context.signal.is_set():
        raise Interrupted
    output = fenced(mask(outcome.text).strip()[-_OUTPUT_LENGTH:])
    if picks.cannot_sign(root):
        raise Refusal(Fault("git cannot sign commits", output, certain=False), made)
    if outcome.stopped:
        cause = f"a commit hook was still running after {timeout:g} s"
        raise Refusal(Fault(cause, output, certain=False), made)
    raise Refusal(Fault("git refused the commit of the merged code", output), made)


def _some(names: list[str]) -> str:
    return one_line(name_some(names, 3))
