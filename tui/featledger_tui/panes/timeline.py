"""The Timeline tab. It does no work, and imports little, until it is opened."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from textual.content import Content

from featledger.model.snapshot import Snapshot
from featledger.model.text import shorten
from featledger.views.labels import clock, roughly_ago
from featledger_tui.panes.tab import Tab
from featledger_tui.styles import DIM, WARN, line, prose
from featledger_tui.widgets.rows import Heading
from featledger_tui.widgets.text_pane import Paragraph

if TYPE_CHECKING:
    from featledger.history.story import TimelineRow
    from featledger.model.timeline import Timeline
    from featledger_tui.panes.chart import Chart

_LOADING = Content.styled("Reading the ledger's history…", DIM)


class TimelineList(Tab["TimelineRow"]):
    def __init__(self) -> None:
        super().__init__("timeline")
        self._snapshot: Snapshot | None = None
        self._timeline: Timeline | None = None  # that the rows were made from
        self._chart: tuple[tuple[int, int], Chart] | None = None
        self.when_empty = _LOADING
        self.label(Content("Timeline"))

    def show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        if self.is_open:
            self.opened()

    def opened(self) -> None:
        snapshot = self._snapshot
        if snapshot is None or snapshot.timeline is self._timeline:
            return
        self._timeline, self._chart = snapshot.timeline, None
        caveat = _caveat(snapshot)
        self.when_empty = prose(f"Nothing has happened yet. {caveat}") if self._timeline else _LOADING
        self.label(Content("Timeline"), line(caveat, WARN))
        self.set_rows(_rows(self._timeline, snapshot) if self._timeline else [])
        if not self.moved:
            self.rewind()

    def chart(self, width: int) -> list[Content]:
        from featledger_tui.panes.chart import Chart

        size = (width, min(8, self.app.size.height // 5 - 1))
        if not (self._timeline and self._timeline.points) or size[1] < 2:
            return []
        if self._chart is None or self._chart[0] != size:
            self._chart = size, Chart(self._timeline.points, *size)
        row = self.selected
        return self._chart[1].lines(row.time if row else None)

    def key_of(self, row: "TimelineRow") -> Hashable:
        return row.key

    def commit(self, snapshot: Snapshot) -> str | None:
        return self.selected.step.commit if self.selected and self.selected.step else None

    def draw(self, row: "TimelineRow") -> Content:
        from featledger_tui.panes.event_text import draw_row

        return draw_row(row, self.columns - 1)

    def describe(self, row: "TimelineRow", snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        from featledger_tui.panes.event_text import describe_row

        title = row.step.commit[:7] if row.step else clock(row.time)
        return title, describe_row(row, self._timeline) if self._timeline else ()


def _rows(timeline: "Timeline", snapshot: Snapshot) -> list["TimelineRow | Heading"]:
    from featledger.history.story import chapters, timeline_rows

    rows = timeline_rows(timeline)
    new = sum(row.new for row in rows)
    parts = [("", rows)]
    if timeline.looked is not None:
        when = roughly_ago(timeline.looked)
        earlier = "Before you last looked" if new else f"Nothing since you last looked, {when}. Before that"
        parts = [(f"Since you last looked, {when}", rows[:new]), (earlier, rows[new:])]
    headed: list[TimelineRow | Heading] = []
    for heading, part in parts:
        headed += [Heading(f"{heading}:", len(part), DIM)] if heading and part else []
        for chapter in chapters(part, timeline, snapshot.entries):
            style = WARN if chapter.left_behind else "" if chapter.entries else DIM
            headed.append(Heading(shorten(chapter.title, 46), len(chapter.rows), style, chapter.note))
            headed += chapter.rows
    return headed


def _caveat(snapshot: Snapshot) -> str:
    timeline = snapshot.timeline
    if timeline is None:
        return ""
    if timeline.problem:
        return timeline.problem
    if timeline.shallow:
        return "Shallow clone: `git fetch --unshallow` brings earlier history."
    if not (snapshot.head.branch or snapshot.head.commit):
        return "Outside git: only what featledger saw is listed."
    if timeline.left_behind:
        return timeline.left_behind.sentence
    if timeline.older:
        return f"{timeline.older} old commits that did not change the ledger are left out."
    return "" if timeline.history.revisions else "The ledger has never been committed."
