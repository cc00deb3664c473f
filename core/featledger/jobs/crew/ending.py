"""Clearing away a job's worktrees and spent branches as it ends."""

from pathlib import Path

from featledger.git.worktrees import delete_branch
from featledger.jobs.context import JobContext
from featledger.jobs.crew.context import load_crew
from featledger.jobs.landing.kept import prune
from featledger.jobs.worktree import remove_worktree
from featledger.model.text import name_some


def clear_away(context: JobContext) -> list[str]:
    """Gives a sentence for each worktree, or copy of files, that is kept. It is safe to repeat."""
    job, home, kept = context.job, context.home, []
    for worker in load_crew(home, job.number, context.signal).values():
        root, branch = Path(worker.job.root), worker.job.branch
        if worker.progress.order:
            kept.append(f"The work on {worker.progress.order.id} is left in {root}, on {branch}.")
        elif said := remove_worktree(home, root, branch):
            kept.append(said)
        elif branch:  # its last commit has landed as another, or was set aside
            delete_branch(home.root, branch)
    if job.setup.delivers and (said := remove_worktree(home, Path(job.root), job.branch)):
        kept.append(said)
    if own := [str(each) for each in prune(home) if each.name.startswith(f"job-{job.number}-")]:
        kept.append(f"Uncommitted files that a landing replaced in its tree are kept in {name_some(own, 3)}.")
    return kept
