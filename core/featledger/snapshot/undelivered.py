"""Commits that a job has made for the person's branch, and that still wait on the job's."""

import shlex
from collections.abc import Iterable

from featledger.git.commits import find_commit, list_commits
from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.items import State
from featledger.model.jobs import Job, Work
from featledger.model.records import record
from featledger.model.snapshot import Entry
from featledger.model.text import plural
from featledger.project import Project
from featledger.store.database import Connection
from featledger.store.jobs import undelivered_jobs


@record
class Undelivered:
    job: Job
    count: int
    built: tuple[Work, ...]  # the items that these commits build


def find_undelivered(project: Project, db: Connection, entries: Iterable[Entry]) -> list[Undelivered]:
    """Newest first. A branch waits no more once it is deleted, merged, or squashed so that its items pass."""
    jobs = undelivered_jobs(db, project.name) if project.repository else []
    passing = {entry.key for entry in entries if entry.state is State.PASSING} if jobs else set()
    found = []
    for job in jobs:
        if job.root == str(project.root) or not (
            tip := find_commit(project.root, f"refs/heads/{job.branch}")
        ):
            continue
        target = find_commit(project.root, f"refs/heads/{job.from_branch}") if job.from_branch else None
        commits = list_commits(project.root, tip, f"^{target or 'HEAD'}")[: job.undelivered]
        built = tuple(work for work in job.work if work.is_done and work.commit in commits)
        if commits and not (built and job.state.has_ended and all(work.key in passing for work in built)):
            found.append(Undelivered(job, len(commits), built))
    return found


def undelivered_finding(waiting: Undelivered) -> Finding:
    job, (verb, them) = waiting.job, ("waits", "it") if waiting.count == 1 else ("wait", "them")
    message = f"{plural(waiting.count, 'commit')} of job {job.number} {verb} on {job.branch}"
    advice = job.waiting
    if job.state.has_ended:
        advice = (
            f"The next job on {job.from_branch or 'this commit'} delivers {them}, and so does "
            f"`git merge {shlex.quote(job.branch or '')}`. To drop {them}, delete the branch."
        )
    return Finding(FindingKind.UNDELIVERED, Severity.WARNING, message, advice)
