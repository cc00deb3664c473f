"""Going on where an earlier process of the job, or of one of its workers, was cut short."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from featledger.jobs import commits
from featledger.jobs.context import JobContext
from featledger.jobs.turns.turn import close_interrupted_turn
from featledger.model.jobs import JobState

_DYING_SECONDS = 2.0  # for which the agent of a killed driver may still write


def last_alive(context: JobContext) -> float | None:
    """When the last process was last seen. Ask before anything is saved."""
    alive = context.file("alive")
    return alive.stat().st_mtime if context.progress.driven and alive.exists() else None


def take_over(context: JobContext, gone: float) -> None:
    """Closes the turn that was open, and notes what a person has changed since the process was `gone`."""
    job, project = context.job, context.project

    def is_a_persons(path: Path) -> bool:
        with suppress(OSError):
            return context.shares_tree and path.lstat().st_ctime > gone + _DYING_SECONDS
        return False

    changed = commits.changed(project) if context.shares_tree else ()
    theirs = {name for name in changed if is_a_persons(project.root / name)}
    worked = max(0, gone - job.since) if job.state is JobState.RUNNING else 0
    context.job = replace(job, seconds=job.seconds + worked, since=time.time())
    close_interrupted_turn(context, gone, is_a_persons)
    if context.progress.left is None and context.shares_tree:
        changes = commits.changed_code(project)
        context.progress.left = {name: held for name, held in changes.items() if name not in theirs}
