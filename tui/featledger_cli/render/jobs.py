"""One job in full, and the table of jobs."""

import time
from collections.abc import Iterator, Sequence

from rich.table import Table
from rich.text import Text

from featledger.model.jobs import Job, Lane, Phase, Work
from featledger.model.text import duration, money, one_line, plural, shorten, spaced
from featledger.views.jobs import (
    chosen_work,
    count_turns,
    label_work,
    parting_commands,
    target,
    vcr,
    waiting_commits,
)
from featledger.views.labels import brief_vcr, clock
from featledger.views.lanes import label_lane, lane_time, lane_try, lanes_of
from featledger_cli.render.console import badge, console, copyable, literal, print_pairs


def print_job(job: Job) -> None:
    print_pairs([(literal(label, "bold"), text) for label, text in _rows(job)])


def print_jobs(jobs: Sequence[Job]) -> None:
    columns = ("Job", "Started", "State", "Passed", "Proven", "Turns", "Time", "Cost", "Agent")
    table = Table(*columns, box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for job in jobs:
        cells = (
            job.number,
            clock(job.started),
            job.state,
            f"{job.passed}/{len(job.work)}",
            brief_vcr(vcr(job)),
            job.tries(),
            duration(job.time_at_work),
            money(job.cost),
            shorten(job.setup.agent, 18),
        )
        table.add_row(*(literal(str(cell)) for cell in cells))
    console.print(table)


def _rows(job: Job) -> Iterator[tuple[str, Text]]:
    yield f"Job {job.number}", literal(_state(job))
    if job.setup.description:
        yield "For", literal(shorten(job.setup.description, 200))
    if job.plan:
        yield "Plan", literal(job.plan)
    yield "Agent", copyable(shorten(job.setup.agent, 200))
    if chosen := chosen_work(job):
        yield "Only", literal(one_line(chosen))
    for lane in lanes_of(job):
        yield f"Worker {lane.number}", _lane(job, lane)
    if job.queue and not job.state.has_ended:
        yield "To land", literal(one_line(", ".join(job.queue)))
    in_lanes = {lane.key for lane in lanes_of(job)}
    if rest := [work for work in job.work if work.result or work.key not in in_lanes]:
        yield "Items", Text("\n").join(_work(job, work) for work in rest)
    for work in job.work:
        if work.held not in job.reason:
            yield "Review", literal(one_line(work.held))
    spent = [plural(job.tries(), "coding turn"), duration(job.time_at_work)]
    if tests := job.tries(phase=Phase.TEST):
        spent.insert(0, plural(tests, "test turn"))
    yield "Spent", literal(", ".join(spent + ([] if job.cost is None else [money(job.cost)])))
    yield "Ledger", literal(str(vcr(job)))
    for note in job.notes:
        yield "Note", literal(one_line(note))
    if job.pull_request:
        yield "Pull request", literal(job.pull_request)
    if job.root != job.home:
        yield "Branch", literal(target(job))
        if not (job.state.has_ended or job.setup.delivers):
            yield "Worktree", copyable(job.root)
    commands = parting_commands(job)
    if (waiting := waiting_commits(job)) and ("To merge" in commands or not job.state.has_ended):
        yield "Waiting", literal(one_line(waiting))
    for label, command in commands.items():
        yield label, copyable(command)


def _state(job: Job) -> str:
    state = str(job.state)
    if not job.state.has_ended:
        several = len(job.lanes) > 1 and any(lane.key for lane in job.lanes)
        state += f" with {len(job.lanes)} workers" if several else f" in {spaced(job.phase)}"
    if job.pausing:
        state += ", about to pause"
    if job.until:
        state += time.strftime(" until %a %H:%M", time.localtime(job.until))
    return f"{state}. {one_line(job.reason)}" if job.reason else state


def _lane(job: Job, lane: Lane) -> Text:
    facts = [lane_try(lane), lane_time(job, lane), "" if lane.cost is None else money(lane.cost)]
    item = f" {one_line(lane.id or '')} {shorten(lane.title, 32)}" if lane.key else ""
    return Text.assemble(
        badge(label_lane(job, lane)), literal(f"{item}  "), literal(", ".join(filter(None, facts)), "dim")
    )


def _work(job: Job, work: Work) -> Text:
    label = label_work(work)
    facts = [label.word, *([count_turns(tries)] if (tries := job.tries(work.key)) else [])]
    facts += [work.commit[:7]] if work.commit else []
    facts += [f"kept on {work.aside}"] if work.aside else []
    return Text.assemble(
        badge(label, ""),
        literal(f"{one_line(work.id)} {shorten(work.title, 40)}  "),
        literal(", ".join(facts), "dim"),
    )
