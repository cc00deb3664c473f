"""The questions that a parked job waits on, and that only its own tree holds."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from featledger.jobs.worktree import working_project
from featledger.model.errors import FeatledgerError
from featledger.model.jobs import Job, JobState, Phase
from featledger.model.notes import BacklogEntry
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger.project import Project


def questions_of_jobs(home: Project, jobs: Iterable[Job]) -> Iterator[tuple[Project, BacklogEntry]]:
    """Each with the tree to answer it in. A job that is at work could write over an answer there."""
    for job in jobs:
        waits = job.state is JobState.PARKED and job.phase is Phase.SMOKE
        if waits and job.root != str(home.root) and (job.undelivered or not job.setup.delivers):
            with suppress(FeatledgerError):  # its worktree is gone
                tree, known = working_project(home, job), {each.text for each in _entries(home)}
                for entry in _entries(tree):
                    if entry.question and not entry.done and entry.text not in known:
                        yield tree, entry


def _entries(project: Project) -> Iterable[BacklogEntry]:
    return read_backlog(find_backlog(project.root, project.ledger)).entries
