"""The labels and figures of a job."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from featledger.model.jobs import Job, JobState, Phase, Work, open_jobs
from featledger.model.snapshot import Snapshot, Vcr
from featledger.model.text import duration, name_some, plural, spaced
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


def label_state(state: JobState) -> Label:
    return Label(*_STATES[state], state)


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


def count_turns(count: int) -> str:
    return plural(count, "turn")


def phase_name(phase: Phase) -> str:
    return {Phase.PULL_REQUEST: "PR", Phase.REVIEW: "Code review"}.get(phase) or phase.capitalize()


def spent(seconds: float) -> str:
    """A duration in two units, since one is too coarse to compare jobs by."""
    rest = seconds % 3600 if seconds >= 3600 else seconds % 60
    if seconds >= 3600:
        return f"{int(seconds // 3600)} h {int(rest // 60):02} min"
    return f"{duration(seconds)} {int(rest):02} s" if seconds >= 60 else duration(seconds)


def is_elsewhere(job: Job, snapshot: Snapshot) -> bool:
    """Whether the job's results stay on another branch than this tree's."""
    return job.root != str(snapshot.root) and not job.setup.delivers


def obstacle_to_another(jobs: Iterable[Job]) -> str | None:
    """Why it is no use to set up a job beside these."""
    for job in open_jobs(jobs):
        if job.root == job.home:
            return f"Job {job.number} is {job.state} in this very tree, which leaves no room for another."
    return None


def opening(job: Job, *, resumed: bool = False) -> str:
    """Where a job works, and where its commits go."""
    start = f"Job {job.number} {'resumes' if resumed else 'starts'}"
    if job.root == job.home:
        return f"{start} in this tree, on {job.branch or 'a detached HEAD'}."
    count = job.setup.workers
    crew = "a worktree of its own" if count == 1 else f"{count} worktrees, one for each worker"
    if job.setup.delivers:
        taken = f" It takes up {plural(job.undelivered, 'commit')} from {job.branch}." * bool(job.undelivered)
        return f"{start} in {crew}. Verified commits arrive on {target(job)}.{taken}"
    return f"{start} in {crew}. Verified commits stay on {job.branch}, in {job.root}."


def target(job: Job) -> str:
    """The branch on which the job's commits end up."""
    return (job.from_branch if job.setup.delivers else job.branch) or "a detached HEAD"


def chosen_work(job: Job) -> str:
    """The items and categories that the job is limited to; empty if it takes all."""
    ids = [name_some(job.setup.ids, 8)] if job.setup.ids else []
    return "; ".join([*ids, *(f"category {name}" for name in job.setup.categories)])


def waiting_commits(job: Job) -> str:
    """Which commits have not reached the person's branch, and why; empty if all have."""
    if not job.waiting:
        return ""
    count = plural(job.undelivered, "commit") if job.undelivered else "Commits"
    return f"{count} {'waits' if job.undelivered == 1 else 'wait'} on {job.branch}. {job.waiting}"


def parting_commands(job: Job) -> dict[str, str]:
    """How a person takes in the work and clears away what is left, from the job's home; by label."""
    if job.root == job.home or not job.state.has_ended:
        return {}
    removal = [f"git worktree remove {shlex.quote(job.root)}"] if Path(job.root).is_dir() else []
    commands = {}
    if job.pull_request:
        # After a squash, git cannot tell that the branch was merged. One with unpushed commits is kept.
        removal += [f"git branch -D {job.branch}"] if removal and job.pushed else []
    elif _has_branch(job):
        if (job.undelivered or job.waiting or not job.setup.delivers) and not _is_merged(job):
            commands["To merge"] = f"git merge {job.branch}"
        removal.append(f"git branch -d {job.branch}")
    return commands | ({"To remove": " && ".join(removal)} if removal else {})


def _is_merged(job: Job) -> bool:
    """Whether the person's branch has all of the job's, as when the job made no commit."""
    from featledger.git.commits import is_ancestor

    theirs = f"refs/heads/{job.from_branch}" if job.from_branch else "HEAD"
    return is_ancestor(Path(job.home), f"refs/heads/{job.branch}", theirs)


def _has_branch(job: Job) -> bool:
    from featledger.git.commits import find_commit

    home = Path(job.home)
    return home.is_dir() and bool(find_commit(home, f"refs/heads/{job.branch}"))
