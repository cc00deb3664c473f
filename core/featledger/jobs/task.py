"""The work in hand: an item, the repair of the project check, or comments about no item."""

from dataclasses import replace

from featledger.gate import jobs
from featledger.jobs import commits
from featledger.jobs.progress import Baseline, Task, TaskKind
from featledger.model.findings import Finding
from featledger.model.items import State, digest
from featledger.model.jobs import Job, Phase
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, Snapshot
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger.project import Project


def new_task(project: Project, job: Job, kind: TaskKind, snapshot: Snapshot) -> Task:
    return Task(
        kind=kind,
        first_turn=len(job.turns),
        judged=len(job.turns),
        before=baseline_of(snapshot),
        ignored=commits.ignored(project),
        found=commits.changed_code(project),
        questions=open_questions(project),
    )


def tries_used(job: Job, first_turn: int, phase: Phase = Phase.CODE) -> int:
    return replace(job, turns=job.turns[first_turn:]).tries(phase=phase)


def lacks_test(task: Task, entry: Entry | None) -> bool:
    """Whether the item's test is still to be written."""
    return entry is not None and not (entry.item.command or task.test or task.eye)


def aside_stem(job: Job, label: str) -> str:
    """What the branches that keep some work are named after. The item in hand goes before the label."""
    label = work.id if (work := job.in_hand) else label
    stem = "".join(each if each.isascii() and each.isalnum() else "-" for each in label).strip("-")
    return f"job-{job.number}-{stem[:40]}".rstrip("-")


def spared(project: Project, task: Task) -> list[str]:
    """The files that are not this work's, and so are neither committed nor undone."""
    now = commits.changed_code(project) if task.found else {}
    return [*task.ignored, *(name for name, held in task.found.items() if now.get(name) == held)]


def own_changes(project: Project, task: Task) -> list[str]:
    """The files of the code that this work has changed."""
    return commits.without(list(commits.changed_code(project)), spared(project, task))


def open_questions(project: Project) -> list[str]:
    backlog = read_backlog(find_backlog(project.root, project.ledger))
    return [entry.text for entry in backlog.entries if entry.question and not entry.done]


def entry_of(snapshot: Snapshot, key: str | None) -> Entry | None:
    return next((entry for entry in snapshot.entries if entry.key == key), None)


def baseline_of(snapshot: Snapshot) -> Baseline:
    return Baseline(
        states={entry.key: entry.state.value for entry in snapshot.entries},
        regressed=[entry.key for entry in snapshot.entries if entry.proof is Proof.REGRESSED],
        reviews=[_named(review) for review in snapshot.reviews],
        held=[entry.key for entry in snapshot.entries if entry.objections],
    )


def new_reviews(before: Baseline, snapshot: Snapshot) -> list[Finding]:
    known = set(before.reviews)
    return [review for review in snapshot.reviews if _named(review) not in known]


def moved_to(state: State, before: Baseline, snapshot: Snapshot) -> list[Entry]:
    return [entry for entry in snapshot.entries if entry.state is state != before.states.get(entry.key)]


def move_back(project: Project, before: Baseline, entries: list[Entry]) -> Snapshot | None:
    """Returns these items to their earlier states. Gives the snapshot after that, if there were any."""
    states = {entry.key: State(before.states.get(entry.key, State.NOT_STARTED)) for entry in entries}
    # One that was passing has to earn that again, in the next sweep.
    fallen = [key for key, state in states.items() if state is State.PASSING]
    states |= dict.fromkeys(fallen, State.FAILING)
    return jobs.take_back(project, states, [*before.regressed, *fallen]) if states else None


def _named(review: Finding) -> str:
    return digest(review.key or "", review.kind, repr(review.changes))
