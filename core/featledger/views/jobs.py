"""The labels and figures of a job."""

import shlex
from pathlib import Path

from featledger.model.jobs import Job, JobState, Phase, Work
from featledger.model.snapshot import Snapshot, Vcr
from featledger.model.text import duration, spaced
from featledger.views.labels import Label, Tone

_STATES: dict[JobState, tuple[str, Tone]] = {
    JobState.RUNNING: ("▶", "busy"),
    JobState.PAUSED: ("‖", "warn"),
    JobState.PARKED: ("◷", "accent"),
    JobState.INTERRUPTED: ("!", "bad"),
    JobState.STOPPED: ("■", "dim"),
    JobState.FINISHED: ("●", "plain"),
}
_RESULTS: dict[str, tuple[str, Tone]] = {
    "passed": ("✓", "good"),
    "built": ("?", "warn"),
    "claimed": ("?", "warn"),
    "blocked": ("■", "accent"),
    "set_aside": ("○", "dim"),
    "": ("▶", "busy"),
}


def label_job(job: Job) -> Label:
    pausing = job.pausing and job.state is JobState.RUNNING
    return Label(*_STATES[job.state], "pausing" if pausing else job.state)


def label_work(work: Work) -> Label:
    if work.held:
        return Label("!", "warn", "for review")
    word = "needs eye" if work.result == "built" else spaced(work.result) or "in hand"
    return Label(*_RESULTS.get(work.result, ("·", "dim")), word)


def vcr(job: Job) -> Vcr:
    return Vcr(job.proven, job.activated, job.not_rechecked)


def count_tries(count: int) -> str:
    return f"{count} {'try' if count == 1 else 'tries'}"


def phase_name(phase: Phase) -> str:
    return "PR" if phase is Phase.PULL_REQUEST else phase.capitalize()


def spent(seconds: float) -> str:
    """A duration in two units, since one is too coarse to compare jobs by."""
    rest = seconds % 3600 if seconds >= 3600 else seconds % 60
    if seconds >= 3600:
        return f"{int(seconds // 3600)} h {int(rest // 60):02} min"
    return f"{duration(seconds)} {int(rest):02} s" if seconds >= 60 else duration(seconds)


def is_elsewhere(job: Job, snapshot: Snapshot) -> bool:
    return job.root != str(snapshot.root)


def parting_commands(job: Job) -> list[str]:
    """How a person takes the work in and clears the worktree away, from the tree that it began in."""
    if job.root == job.home or not job.state.has_ended or not Path(job.root).is_dir():
        return []
    removal = f"git worktree remove {shlex.quote(job.root)}"
    if not job.pull_request:
        return [f"git merge {job.branch}", f"{removal} && git branch -d {job.branch}"]
    # After a squash, git cannot tell that the branch was merged. One with unpushed commits is kept.
    return [removal + f" && git branch -D {job.branch}" * job.pushed]
