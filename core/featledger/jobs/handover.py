"""A new job takes up the branch on which an ended job's commits still wait."""

import shlex
from dataclasses import replace

from featledger.git.fast_forward import tree_on
from featledger.model.jobs import Job, Setup
from featledger.model.snapshot import Snapshot
from featledger.model.text import plural
from featledger.project import Project
from featledger.snapshot.undelivered import Undelivered, find_undelivered
from featledger.store.database import Connection, decoding
from featledger.store.jobs import load_progress, save_job


def to_take_up(project: Project, setup: Setup, snapshot: Snapshot) -> Undelivered | None:
    """The newest commits that an ended job left for the branch that this one would deliver to."""
    if not (setup.delivers and project.repository):
        return None
    with project.store.reading() as db:
        found = find_undelivered(project, db, snapshot.entries)
    for each in found:
        job, branch = each.job, snapshot.head.branch
        is_ours = job.from_branch == branch and (branch or job.home == str(project.root))
        is_left = job.state.has_ended and job.setup.delivers
        if is_left and is_ours and job.branch and not tree_on(project.repository, job.branch):
            return each
    return None


def take_up(db: Connection, job: Job, waiting: Undelivered) -> Job:
    """Moves the commits to the new job's record. It delivers them as its own, rebased and rechecked."""
    from featledger.jobs.progress import Progress

    old = waiting.job
    with decoding():
        base = Progress.model_validate(load_progress(db, old.number)).landing.base or old.from_commit
    reason = old.reason.replace(how_to_merge(old), f"Job {job.number} took up its commits.")
    save_job(db, replace(old, branch=None, waiting="", undelivered=0, reason=reason))
    work = (*waiting.built, *waiting.blocked)
    return replace(job, from_commit=base, work=work, waiting=old.waiting, undelivered=waiting.count)


def how_to_merge(job: Job) -> str:
    """What a job's ending says of its commits that wait; empty if none does."""
    if not job.undelivered:
        return ""
    verb, them = ("waits", "it") if job.undelivered == 1 else ("wait", "them")
    command = f"git merge {shlex.quote(job.branch or '')}"
    count = plural(job.undelivered, "commit")
    return f"{count} {verb} on {job.branch}, and the next job or `{command}` takes {them}."
