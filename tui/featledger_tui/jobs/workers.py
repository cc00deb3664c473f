"""A lane for each worker and one for the landing, with the selected lane's output below."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from textual.content import Content

from featledger.model.activity import Activity
from featledger.model.jobs import Job, Lane
from featledger.model.snapshot import Snapshot
from featledger.model.text import money, shorten
from featledger.views.lanes import job_doing, label_lane, lane_time, lanes_of, speaker
from featledger_tui.jobs.feed import action, feed_paragraph
from featledger_tui.jobs.merge import merged
from featledger_tui.jobs.view import View, padded
from featledger_tui.styles import BLANK, DIM, WARN, labelled, line
from featledger_tui.widgets.text_pane import Paragraph

_WHO, _PHASE, _TIME, _COST = 4, 14, 7, 7  # cells
_OUTPUT_SHOWN = 200  # rows; the feed has the earlier ones
_ITEM_SHARE = 0.47  # of the rest; the last action takes what is left


class Row(NamedTuple):
    job: Job
    lane: Lane | None  # None for the job itself, which lands the workers' commits
    output: list[Activity]  # newest first


class WorkersView(View[Row]):
    name = "Workers"

    def applies(self, snapshot: Snapshot) -> bool:
        return bool(snapshot.job and lanes_of(snapshot.job))

    def rows(self, snapshot: Snapshot) -> list[Row]:
        if (job := snapshot.job) is None:
            return []

        def output(worker: int) -> list[Activity]:
            # Hooks without a worker tell of the person's own agent.
            hooks = [each for each in snapshot.activity if worker and each.worker == worker]
            return merged([each for each in snapshot.feed if each.worker == worker], hooks)

        return [*(Row(job, lane, output(lane.number)) for lane in lanes_of(job)), Row(job, None, output(0))]

    def key_of(self, row: Row) -> Hashable:
        return row.job.number, row.lane and row.lane.number

    def when_empty(self) -> Content:
        return BLANK

    def header(self, width: int) -> Content:
        return _columns("", line("phase"), line("item"), "time", "cost", line("last action"), width)

    def draw(self, row: Row, width: int) -> Content:
        job, lane = row.job, row.lane
        last = action(row.output[0]) if row.output else BLANK
        if lane is None:
            if any(each.key for each in job.lanes):  # their lanes show what waits to land
                return _columns(speaker(0), BLANK, line("its landings", DIM), "", "", last, width)
            label, about = job_doing(job)
            return _columns(speaker(0), labelled(label), line(about, DIM), "", "", last, width)
        phase, item = labelled(label_lane(job, lane), bold=bool(lane.key)), BLANK
        if lane.key:
            item = Content.assemble(line(shorten(lane.id or "", 16), "bold"), " ", line(lane.title[:width]))
            phase += Content.styled(f" {lane.attempt}/{lane.attempts_allowed}" * (lane.attempt > 1), WARN)
        return _columns(
            speaker(lane.number), phase, item, lane_time(job, lane), money(lane.cost), last, width
        )

    def describe(self, row: Row, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        lane = row.lane
        if lane is None:
            return f"Job {row.job.number}: leases, landings and deliveries", _output(row, snapshot)
        item = f": {lane.id} {shorten(lane.title, 100)}" if lane.key else ""
        return f"Worker {lane.number}{item}", _output(row, snapshot)


def _output(row: Row, snapshot: Snapshot) -> Iterator[Paragraph]:
    if not row.output:
        yield line("Its output will show here. Until then, this is the job's.", DIM)
    newest = row.output or [each for each in snapshot.feed if not each.worker]
    yield from map(feed_paragraph, reversed(newest[:_OUTPUT_SHOWN]))


def _columns(
    who: str, phase: Content, item: Content, time: str, cost: str, last: Content, width: int
) -> Content:
    rest = max(8, width - _WHO - _PHASE - _TIME - _COST - 2)
    item_cells = int(rest * _ITEM_SHARE)
    return Content.assemble(
        padded(line(who, DIM), _WHO),
        padded(phase, _PHASE),
        item.truncate(item_cells, ellipsis=True, pad=True),
        (time.rjust(_TIME), DIM),
        cost.rjust(_COST),
        "  ",
        last.truncate(rest - item_cells, ellipsis=True),
    )
