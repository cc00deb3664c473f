"""Commits that a job has made for the person's branch, and that still wait on the job's."""

import shlex
from collections.abc import Iterable

from featledger.git.commits import find_commit, list_commits
from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.items import State
from featledger.model.jobs import Job, Work
from featledger.model.records import record
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry
from featledger.model.text import name_some, plural
from featledger.project import Project
from featledger.store.database import Connection
from featledger.store.jobs import cut_short_landings, undelivered_jobs


@record
class Undelivered:
    job: Job
    count: int
    built: tuple[Work, ...]  # the items that these commits build
    blocked: tuple[Work, ...] = ()  # and those that they block, if a job is to deliver them


def find_undelivered(project: Project, db: Connection, entries: Iterable[Entry]) -> list[Undelivered]:
    """Newest first. A branch waits no more once it is deleted, merged, or squashed so that its items pass."""
    jobs = _jobs_with_commits(project, db) if project.repository else []
    by_key = {entry.key: entry for entry in entries} if jobs else {}
    passing = {key for key, entry in by_key.items() if entry.state is State.PASSING}
    found = []
    for job in jobs:
        done = [work for work in job.work if work.is_done]
        if not job.setup.delivers:
            # Such a branch often outlives its squash, and must not keep a later regression from repair.
            done = [work for work in done if _is_as_left(by_key.get(work.key), job)]
            if not done:
                continue
        if job.root == str(project.root) or not (
            tip := find_commit(project.root, f"refs/heads/{job.branch}")
        ):
            continue
        target = find_commit(project.root, f"refs/heads/{job.from_branch}") if job.from_branch else None
        commits = list_commits(project.root, tip, f"^{target or 'HEAD'}")[: job.undelivered or None]
        built = tuple(work for work in done if work.commit in commits)
        if not job.setup.delivers:
            found += [Undelivered(job, len(commits), built)] * bool(built)
            continue
        blocked = tuple(work for work in job.work if block_waits(work, by_key.get(work.key), job))
        if commits and not (built and job.state.has_ended and all(work.key in passing for work in built)):
            found.append(Undelivered(job, len(commits), built, blocked))
    return found


def _jobs_with_commits(project: Project, db: Connection) -> list[Job]:
    jobs = (*undelivered_jobs(db, project.name), *cut_short_landings(project.store, db, project.name))
    by_number = {job.number: job for job in jobs}
    return [by_number[number] for number in sorted(by_number, reverse=True)]


def block_waits(work: Work, entry: Entry | None, job: Job) -> bool:
    """Whether the job blocked the item, whose state here has not changed since the job began."""
    if work.result != "blocked" or entry is None or entry.state is State.BLOCKED:
        return False
    return (entry.since or 0) < job.started


def _is_as_left(entry: Entry | None, job: Job) -> bool:
    """Whether the item is still to be built here, and has not passed and regressed since the job."""
    if entry is None or entry.state in (State.PASSING, State.DEPRECATED) or entry.awaits_walk:
        return False
    return not (entry.proof is Proof.REGRESSED and (entry.since or 0) > job.since)


def undelivered_finding(waiting: Undelivered) -> Finding:
    job, (verb, them) = waiting.job, ("waits", "it") if waiting.count == 1 else ("wait", "them")
    message = f"{plural(waiting.count, 'commit')} of job {job.number} {verb} on {job.branch}"
    advice = job.waiting
    if not job.setup.delivers:
        ids = name_some([work.id for work in waiting.built], 3)
        advice = (
            f"That branch holds the finished work on {ids}, so no job builds it again. "
            f"`git merge {shlex.quote(job.branch or '')}` takes it in. To drop it, delete the branch."
        )
    elif job.state.has_ended:
        advice = (
            f"The next job on {job.from_branch or 'this commit'} delivers {them}, and so does "
            f"`git merge {shlex.quote(job.branch or '')}`. To drop {them}, delete the branch."
        )
    elif not advice:
        advice = f"The job was interrupted. `featledger run` resumes it, and delivers {them}."
    return Finding(FindingKind.UNDELIVERED, Severity.WARNING, message, advice)
