"""The phase strip: where the newest job stands, and what it waits for."""

import time

from textual.content import Content

from featledger.model.jobs import OPTIONAL_PHASES, Job, JobState, Phase, open_jobs
from featledger.model.snapshot import Snapshot
from featledger.model.text import duration, money, plural, shorten
from featledger.views.jobs import (
    chosen_work,
    is_elsewhere,
    label_job,
    phase_name,
    spent,
    target,
    vcr,
    waiting_commits,
)
from featledger.views.labels import when
from featledger.views.lanes import busy_phases, landing_queue
from featledger_tui.styles import (
    ACCENT,
    BLANK,
    BUSY,
    COOL,
    DIM,
    FAINT,
    WARN,
    hint,
    hints,
    joined,
    labelled,
    line,
)
from featledger_tui.widgets.bar import fitting, spread

_GAP = Content.styled(" · ", FAINT)


def strip_lines(job: Job, snapshot: Snapshot, width: int) -> list[Content]:
    lines = [_summary(job, width)]
    if not job.state.has_ended:
        lines.append(_phases(job, width))
    if waiting := _standing(job):
        way = _way_on(job, snapshot)
        lines.append(hints(waiting.truncate(max(1, 2 * width - 10 - way.cell_length), ellipsis=True), way))
    if not job.state.has_ended and (commits := waiting_commits(job)):  # else its reason says so
        lines.append(line(shorten(commits, 2 * width - 10), WARN))
    if others := [each for each in open_jobs(snapshot.jobs) if each.number != job.number]:
        also = (Content.assemble(f"Job {each.number} ", labelled(label_job(each))) for each in others)
        lead, way = line("Also here:", DIM), line("choose it under Jobs", DIM)
        lines.append(hints(lead + " " + joined(also, ", "), way).truncate(width, ellipsis=True))
    if job.notes and not job.state.has_ended:
        notes = f"{plural(len(job.notes), 'note')} for the next turn: {job.notes[-1]}"
        lines.append(line(shorten(notes, width), DIM))
    if is_elsewhere(job, snapshot):
        lines.append(worktree_line(job, width, " The other tabs show this tree's."))
    return lines


def worktree_line(job: Job, width: int, more: str = "") -> Content:
    where = Content.assemble(("⎇ ", ACCENT), line(job.branch or "", ACCENT))
    progress = f": {vcr(job).proven} proven{vcr(job).caveat} there."
    wordings = (
        f", in its own worktree and on that ledger{progress}{more}",
        f", another worktree and ledger{progress}",
    )
    return fitting((where + Content.styled(text, DIM) for text in wordings), width)


def _summary(job: Job, width: int) -> Content:
    setup = job.setup
    figures = [f"{job.passed} passed"]
    if setup.max_iterations:
        figures.append(f"{job.iterations} of {setup.max_iterations} turns")
    figures.append(spent(job.time_at_work))
    if setup.max_minutes:
        figures[-1] += f" of {setup.max_minutes:g} min"
    if job.cost is not None or setup.max_cost:
        figures.append(money(job.cost) + (f" of ${setup.max_cost:g}" if setup.max_cost else ""))
    left = Content.assemble(
        (f"Job {job.number} ", "bold"),
        labelled(label_job(job), bold=True),
        "  ",
        line(shorten(setup.agent, width // 4) + f" ×{setup.workers}" * (setup.workers > 1), DIM),
        "  ",
        line(shorten(setup.description or chosen_work(job), width)),
    )
    return spread(left, joined(map(Content, figures), _GAP.plain), width)


def _phases(job: Job, width: int) -> Content:
    shown = [phase for phase in Phase if phase not in OPTIONAL_PHASES or phase in job.setup.phases]
    busy, several = busy_phases(job), job.setup.workers > 1
    if not (busy[Phase.TEST] or job.tries(phase=Phase.TEST)):
        shown.remove(Phase.TEST)
    if job.root == job.home:
        shown.remove(Phase.LAND)
    fill = "$primary" if job.state is JobState.RUNNING else "$warning"
    strip = Content()
    for phase in shown:
        name = phase_name(phase) + f" ×{busy[phase]}" * (busy[phase] > 1)
        # The brackets tell it without colour.
        chip = (f"[{name}]", f"bold on {fill} 35%") if busy[phase] else (name, DIM)
        strip += Content.assemble((" › " if strip else "", FAINT), chip)
    room = width - strip.cell_length - 2
    if room < 8:
        return strip.truncate(width, ellipsis=True)
    return spread(strip, _queue(job, room) if several else _item(job, room), width)


def _queue(job: Job, room: int) -> Content:
    if not job.queue:
        return line(f"lands on {target(job)}", DIM).truncate(room, ellipsis=True)
    ids, count = line(landing_queue(job), f"bold {COOL}"), line(f"{len(job.queue)} to land", COOL)
    return fitting(
        (line(f"to land on {target(job)}:", DIM) + " " + ids, line("to land:", DIM) + " " + ids, count), room
    )


def _item(job: Job, room: int) -> Content:
    work = job.in_hand
    if work is None:
        return Content()
    number = max(1, job.attempt)
    attempt = f"turn {number} of {job.attempts_allowed or job.setup.tries}"
    name = line(shorten(work.id, 16), f"bold {BUSY}")
    tail = Content.styled(attempt, WARN if number > 1 else DIM)
    if job.state is JobState.RUNNING:
        tail += _GAP + Content.styled(duration(time.time() - job.since), DIM)
    spare = room - name.cell_length - tail.cell_length - 3
    title = line(shorten(work.title, spare)) if spare >= 12 else Content()
    return fitting(
        (joined(filter(None, (name + " " + title if title else name, tail)), "  "), name + f" turn {number}"),
        room,
    )


def _way_on(job: Job, snapshot: Snapshot) -> Content:
    """The key that leads to what a parked job waits for."""
    if job.state is not JobState.PARKED or job.until or is_elsewhere(job, snapshot):
        return BLANK
    if job.phase is Phase.PLAN:
        return hint("findings", "opens Findings") if snapshot.reviews else BLANK
    asks = job.phase is Phase.SMOKE and any(entry.question for entry in snapshot.backlog.entries)
    return hint("backlog", "opens the Backlog") if asks else BLANK


def _standing(job: Job) -> Content:
    reason = line(job.reason)
    if job.state is JobState.PARKED:
        until = f" until {when(job.until)} (in {duration(job.until - time.time())})" if job.until else ""
        reason = Content.assemble((f"Parked{until}: ", f"bold {ACCENT}"), reason)
    elif job.state is JobState.INTERRUPTED:
        reason = hints(line("Its process is gone.", WARN), hint("pause_job", "resumes it"))
    elif job.state is JobState.PAUSED:
        reason = hints(reason, hint("pause_job", "resumes it"))
    elif job.state is JobState.RUNNING:
        reason = line("It pauses when this step ends.", WARN) if job.pausing else Content()
    return reason


def job_badge(job: Job) -> Content:
    """The job's state in a few cells, for the header."""
    label = labelled(label_job(job), bold=True)
    name = Content.assemble(label[:2], f"job {job.number} ")
    if job.state is not JobState.RUNNING or job.pausing:
        return name + label[2:] + (Content.styled(f" until {when(job.until)}", DIM) if job.until else "")
    if job.waiting:
        return name + line(f"has {plural(job.undelivered or 1, 'commit')} waiting", f"bold {WARN}")
    work, held = job.in_hand, [lane.id or "" for lane in job.lanes if lane.key]
    words = f"{phase_name(job.phase)} {work.id if work else ''}"
    if len(held) > 1:
        words = " ".join(held) if len(" ".join(held)) <= 20 else f"{len(held)} items in hand"
    doing = line(words, f"bold {BUSY}")
    return name + doing.truncate(20, ellipsis=True)
