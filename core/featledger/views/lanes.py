"""The labels and figures of a job's workers."""

import time
from collections import Counter

from featledger.model.jobs import Job, JobState, Lane, Phase
from featledger.views.jobs import label_state, phase_name
from featledger.views.labels import Label

IDLE = Label("○", "dim", "idle")
LANDING = Label("↓", "cool", "Land")
SETTING_ASIDE = Label("■", "accent", "Set aside")


def lanes_of(job: Job) -> tuple[Lane, ...]:
    """A lane for each worker, started or not. A job that has ended, or works in place, has none."""
    if job.state.has_ended or job.root == job.home:
        return ()
    lanes = {number: Lane(number) for number in range(1, job.setup.workers + 1)}
    return tuple((lanes | {lane.number: lane for lane in job.lanes}).values())


def speaker(worker: int) -> str:
    """Who a line of the feed is from, in three cells."""
    return f"w{worker}" if worker else "job"


def _state(job: Job, lane: Lane) -> JobState:
    # A worker's own record is not saved when its job is killed.
    return lane.state if job.state is JobState.RUNNING else job.state


def label_lane(job: Job, lane: Lane) -> Label:
    if lane.key is None:
        return IDLE
    if (state := _state(job, lane)) is not JobState.RUNNING:
        return label_state(state)
    if lane.is_giving_up:
        return SETTING_ASIDE
    if lane.phase is Phase.LAND:
        return LANDING
    # Between its lease and its first turn, a worker is getting its worktree ready.
    return Label("▶", "busy", "Set up" if lane.phase is Phase.SMOKE else phase_name(lane.phase))


def lane_try(lane: Lane) -> str:
    """Which try a worker is on, once the first has failed."""
    return f"turn {lane.attempt} of {lane.attempts_allowed}" if lane.key and lane.attempt > 1 else ""


def lane_time(job: Job, lane: Lane) -> str:
    """How long a worker has been in its phase, as a clock. Empty while it stands still."""
    is_running = lane.key and lane.since and _state(job, lane) is JobState.RUNNING
    return stopwatch(time.time() - lane.since) if is_running else ""


def stopwatch(seconds: float) -> str:
    minutes, rest = divmod(max(0, int(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def busy_phases(job: Job) -> Counter[Phase]:
    """How many workers are in each phase. While none has an item, the job's own phase counts."""
    return Counter([lane.phase for lane in job.lanes if lane.key] or [job.phase])


def job_doing(job: Job) -> tuple[Label, str]:
    """What the job itself does beside its workers, and what that is about."""
    if job.queue:
        label, about = LANDING, landing_queue(job)
    elif any(lane.key for lane in job.lanes):
        return IDLE, "nothing to land"
    else:
        label, about = Label("▶", "busy", phase_name(job.phase)), job.in_hand.id if job.in_hand else ""
    return label if job.state is JobState.RUNNING else label_state(job.state), about


def landing_queue(job: Job) -> str:
    """The ids that wait to land, the first on the left."""
    return " ‹ ".join(job.queue)
