"""Keeping a job's worktrees in step with the person's tree."""

import time
from collections.abc import Callable

from featledger.jobs import worktree
from featledger.jobs.context import Halt, JobContext
from featledger.jobs.landing.queue import catch_up
from featledger.jobs.landing.records import take_curation
from featledger.jobs.phases.commit import commit_records
from featledger.jobs.worktree_trial import compare_with_home
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import ConfigError, LedgerError
from featledger.notes.find import find_backlog
from featledger.project import Project
from featledger.store.branches import encoded_marks
from featledger.watch.file_probe import signature_at

_RETRY_SECONDS = 10.0  # between tries at commits that wait, while the job is parked


def refresh(context: JobContext, *, caught_up: bool = False) -> None:
    """Takes in the person's commits and accepted edits, and delivers what waits."""
    if context.job.setup.in_place:
        return
    if caught_up:
        save_desk(context)
    else:
        commit_findings(context)  # or they would be lost, with what a person wrote in this tree
        catch_up(context)
    lay_records(context)


def save_desk(context: JobContext) -> None:
    """Commits a person's answers in the job's own tree, if that is where they answer. A landing resets it."""
    if not context.job.setup.delivers:
        commit_findings(context)


def lay_records(context: JobContext) -> None:
    if not context.job.setup.in_place:
        take_curation(context.home, context.project)
        context.passed_on = None


def park_until(context: JobContext, reason: str, is_settled: Callable[[], bool]) -> None:
    """Parks, and stays in step. While the person changes nothing, it writes nothing and runs no git."""
    seen: object = None
    due = 0.0

    def ready() -> bool:
        nonlocal seen, due
        last, seen = seen, [_signature(project) for project in (context.home, context.project)]
        if last == seen and not (context.job.waiting and time.monotonic() >= due):
            return False
        due = time.monotonic() + _RETRY_SECONDS
        try:
            refresh(context)
            return is_settled()
        except (LedgerError, ConfigError):  # a person is in the middle of an edit
            return False

    context.park(reason, ready)


def _signature(project: Project) -> object:
    head, backlog = project.head(), find_backlog(project.root, project.ledger)
    files = filter(None, (project.ledger, backlog, project.root / CONFIG_NAME))
    # A `passes` ledger is unblocked in the store alone.
    with project.store.reading() as db:
        marks = encoded_marks(db, project.name, project.branch_name(head))
    return head, marks, [signature_at(path) for path in files]


def prepare(context: JobContext) -> None:
    """Makes the worktree work on the code that it has now. The job's own is tried once, before any turn."""
    if context.job.setup.in_place:
        return
    project, home, progress = context.project, context.home, context.progress
    problem = worktree.prepare(project, home, context.cancel)
    if not (problem or context.worker or progress.set_up or context.job.work):
        problem = compare_with_home(project, home, context.cancel)
    context.raise_if_stopped()
    if problem:
        raise Halt(problem)
    progress.set_up = True


def commit_findings(context: JobContext) -> str | None:
    """Commits what the job wrote in its own records, since workers start from a commit. Gives a refusal."""
    return commit_records(context, f"Record what job {context.job.number} found")
