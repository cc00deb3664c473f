"""The work in hand: an item, the repair of the project check, or comments about no item."""

from dataclasses import replace
from typing import Literal, TypedDict

from featledger.jobs import commits
from featledger.jobs.baseline import Standing, standing_of
from featledger.model.jobs import Job
from featledger.model.snapshot import Entry, Snapshot
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger.project import Project

TaskKind = Literal["item", "repair", "comments"]


class Task(TypedDict):
    """Kept in the job's progress, from its first turn until it is committed or set aside."""

    kind: TaskKind
    first_turn: int  # its place in the job's turns
    judged: int  # how many of the job's turns Verify has seen
    before: Standing
    ignored: list[str]  # never ours, even if the agent edits .gitignore
    found: dict[str, str]  # changes that were there already, by their hashes
    questions: list[str]  # that were open already
    failure: str  # for the agent's next turn, like `comments`
    comments: list[str]
    verdict: str  # one line on the last try
    remarks: list[str]  # what the agent did that we undid
    flipped: list[str]  # the keys of items that it marked passing, which are yet to be checked
    subject: str  # of the agent's own commit
    summary: str  # its last words
    journal: str  # our entry, as it stands in the file
    copies: int  # of those words, once it is written
    aside: str  # the branch
    blocker: str  # why it is being given up


def new_task(project: Project, job: Job, kind: TaskKind, snapshot: Snapshot) -> Task:
    return Task(
        kind=kind,
        first_turn=len(job.turns),
        judged=len(job.turns),
        before=standing_of(snapshot),
        ignored=commits.ignored(project),
        found=commits.changed_code(project),
        questions=open_questions(project),
        failure="",
        comments=[],
        verdict="",
        remarks=[],
        flipped=[],
        subject="",
        summary="",
        journal="",
        copies=0,
        aside="",
        blocker="",
    )


def tries_used(job: Job, first_turn: int) -> int:
    return replace(job, turns=job.turns[first_turn:]).tries()


def spared(project: Project, task: Task) -> list[str]:
    """The files that are not this work's, and so are neither committed nor undone."""
    now = commits.changed_code(project) if task["found"] else {}
    return [*task["ignored"], *(name for name, held in task["found"].items() if now.get(name) == held)]


def open_questions(project: Project) -> list[str]:
    backlog = read_backlog(find_backlog(project.root, project.ledger))
    return [entry.text for entry in backlog.entries if entry.question and not entry.done]


def entry_of(snapshot: Snapshot, key: str | None) -> Entry | None:
    return next((entry for entry in snapshot.entries if entry.key == key), None)
