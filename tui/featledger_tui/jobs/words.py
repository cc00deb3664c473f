"""A job's figures and states, in the same words wherever they show."""

import time

from textual.content import Content

from featledger.model.jobs import Job, JobState, Phase, Work
from featledger.model.snapshot import Snapshot
from featledger.model.text import duration
from featledger_tui.styles import ACCENT, BAD, BUSY, DIM, GOOD, WARN, line, spaced

_STATES = {
    JobState.RUNNING: ("▶", BUSY),
    JobState.PAUSED: ("‖", WARN),
    JobState.PARKED: ("◷", ACCENT),
    JobState.INTERRUPTED: ("!", BAD),
    JobState.STOPPED: ("■", DIM),
    JobState.FINISHED: ("●", ""),
}
_RESULTS = {
    "passed": ("✓", GOOD),
    "claimed": ("?", WARN),
    "blocked": ("■", ACCENT),
    "set_aside": ("○", DIM),
    "": ("▶", BUSY),
}


def state_label(job: Job) -> Content:
    mark, style = _STATES[job.state]
    pausing = job.pausing and job.state is JobState.RUNNING
    return line(f"{mark} {'pausing' if pausing else job.state}", f"bold {style}")


def result_label(work: Work) -> Content:
    mark, style = _RESULTS.get(work.result, ("·", DIM))
    return line(f"{mark} {spaced(work.result) or 'in hand'}", style)


def phase_name(phase: Phase) -> str:
    return "PR" if phase is Phase.PULL_REQUEST else phase.capitalize()


def spent(seconds: float) -> str:
    """In two units, since one is too coarse to compare jobs by."""
    rest = seconds % 3600 if seconds >= 3600 else seconds % 60
    if seconds >= 3600:
        return f"{int(seconds // 3600)} h {int(rest // 60):02} min"
    return f"{duration(seconds)} {int(rest):02} s" if seconds >= 60 else duration(seconds)


def money(cost: float | None) -> str:
    return "–" if cost is None else f"${cost:.2f}"


def vcr(job: Job) -> str:
    return f"{job.proven}/{job.activated}" if job.activated else "–"


def is_elsewhere(job: Job, snapshot: Snapshot) -> bool:
    return job.root != str(snapshot.root)


def when(moment: float) -> str:
    then = time.localtime(moment)
    return time.strftime("%H:%M" if then[:3] == time.localtime()[:3] else "%b %d %H:%M", then)


def badge(job: Job) -> Content:
    """For the header, which shows on every tab."""
    label = state_label(job)
    name = Content.assemble(label[:2], f"job {job.number} ")
    if job.state is not JobState.RUNNING or job.pausing:
        return name + label[2:] + (Content.styled(f" until {when(job.until)}", DIM) if job.until else "")
    work = job.in_hand
    doing = line(f"{phase_name(job.phase)} {work.id if work else ''}", f"bold {BUSY}")
    return name + doing.truncate(20, ellipsis=True)
