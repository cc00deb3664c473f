"""Which panes are on show: the list and its detail, and the verifier and the journal when they have news."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textual.content import Content
from textual.widget import Widget

from featledger.model.findings import Finding
from featledger.model.snapshot import Entry, Snapshot
from featledger_tui.panes.backlog import BacklogList
from featledger_tui.panes.features import Features
from featledger_tui.panes.findings import Findings
from featledger_tui.panes.journal import JournalPane
from featledger_tui.panes.keybars import tab_bar, tab_label
from featledger_tui.panes.run import RunTab
from featledger_tui.panes.tab import Tab
from featledger_tui.panes.timeline import TimelineList
from featledger_tui.panes.verifier import Verifier
from featledger_tui.styles import BLANK, BUSY, DIM, line
from featledger_tui.widgets.pane import Pane
from featledger_tui.widgets.text_pane import Paragraph, TextPane

if TYPE_CHECKING:
    from featledger.project import Project

WIDE = 110
_LEAST_OUTPUT = 4  # lines of the pane under the workers' lanes


def _only_agents_acted(before: Snapshot, now: Snapshot) -> bool:
    """Whether only the agents' activity differs, so that the other lists need no new rows."""
    is_quiet = now.activity is before.activity and now.feed is before.feed and now.feeds == before.feeds
    if is_quiet or now.entries is not before.entries:
        return False
    return now == replace(
        before, activity=now.activity, feed=now.feed, feeds=now.feeds, last_activity=now.last_activity
    )


class Deck(Widget):
    def __init__(self, project: "Project") -> None:
        super().__init__()
        self.features, self.backlog, self.timeline = Features(), BacklogList(), TimelineList()
        self.findings, self.run = Findings(), RunTab(project)
        self.tabs: list[Tab[Any]] = [self.features, self.findings, self.backlog, self.timeline, self.run]
        self.detail, self.verifier, self.journal = Detail(), Verifier(), JournalPane()
        self.tab = self.tabs[0]
        self.active: Pane = self.tab
        self.lower: Pane = self.detail  # the pane under the list on a narrow screen
        self.zoomed = False
        self._verifier_open = False  # on a wide screen: from a run until the person closes it
        self._lane_lines = 0
        self._shown: Snapshot | None = None
        self._has_diffs = False  # changed tests wait for review

    def compose(self) -> Iterator[Widget]:
        self.lay_out()
        yield from self.panes

    @property
    def panes(self) -> list[Pane]:
        return [*self.tabs, self.detail, self.verifier, self.journal]

    @property
    def _ring(self) -> list[Pane]:
        return [self.tab, self.detail, self.verifier, self.journal]

    @property
    def review(self) -> Finding | None:
        return self.tab.review()

    @property
    def chosen(self) -> list[Entry]:
        """The marked items; with none, the one under the cursor."""
        marked = self.features.marked if self.tab is self.features else []
        return marked or ([entry] if (entry := self.tab.entry()) else [])

    def show(self, snapshot: Snapshot) -> None:
        before, self._shown = self._shown, snapshot
        if before and _only_agents_acted(before, snapshot):
            self.run.show(snapshot)
            return
        diff = self.review.changes if self.review else None
        for tab in self.tabs:
            tab.is_open = tab is self.tab
            tab.show(snapshot)
        was_empty = self.journal.is_empty
        self.journal.show(snapshot)
        if self._lane_lines or was_empty != self.journal.is_empty:
            self.lay_out()
        if self._has_diffs != any(review.is_test_review for review in snapshot.reviews):
            self._has_diffs = not self._has_diffs
            self.lay_out()
        was_live = self.verifier.live
        self.verifier.show(snapshot)
        if self.verifier.live and not was_live:
            self.offer_verifier()
        elif before and snapshot.latest_run and snapshot.latest_run != before.latest_run:
            self._open_verifier()
        if self.review and self.review.changes != diff and not self.verifier.busy:
            self.bring_up(self.detail)

    def offer_verifier(self) -> None:
        """Bring up a run that nobody here asked for, unless it would cover a diff, a plan or figures."""
        self._open_verifier()
        if self.review is None and (self.tab is not self.run or self.run.on_feed):
            self.bring_up(self.verifier)

    def _open_verifier(self) -> None:
        if not self._verifier_open:
            self._verifier_open = True
            self.lay_out()

    def close_verifier(self) -> None:
        """Give the lines of a finished run back to the list."""
        self._verifier_open = self.verifier.live
        self.lay_out()

    def lay_out(self) -> None:
        lanes = self.tab is self.run and self.run.on_workers
        if lanes and self.active is self.tab:
            self.lower = self.detail
        alone = self.zoomed or (lanes and self.active is not self.tab)
        wide = self.app.size.width >= WIDE and not (alone or lanes)
        has_news: dict[Pane, bool] = {
            self.verifier: self._verifier_open,
            self.journal: not (self.journal.is_empty or self.tab in (self.findings, self.timeline)),
        }
        if wide:
            shown = [pane for pane in self._ring if pane is self.active or has_news.get(pane, True)]
        else:
            shown = [self.active] if alone else [self.tab, self.lower]
        stacked = not (wide or alone)
        self._fit_lanes(lanes and not alone)
        self.set_class(wide, "-wide")
        self.set_class(stacked, "-two")
        long = self.active is self.timeline or (self.active is self.run and self.run.on_feed)
        self.set_class(stacked and long, "-long-list")
        self.set_class(stacked and self.tab is self.findings and self._has_diffs, "-long-detail")
        for pane in self.panes:
            pane.display = pane in shown
            under = self.journal if pane is self.detail else self.verifier if pane is self.tab else None
            span = 2 if wide and under and under not in shown else 1
            if pane in shown and pane.styles.row_span != span:
                pane.styles.row_span = span

    def _fit_lanes(self, shown: bool) -> None:
        """Give the lanes the lines that they need, and their output the rest."""
        room = max(4, (self.size.height or self.app.size.height) - _LEAST_OUTPUT)
        lines = min(len(self.run.rows) + 2, room) if shown else 0
        if lines != self._lane_lines:
            self._lane_lines = lines
            self.styles.grid_rows = f"{lines} 1fr" if lines else None

    def on_resize(self) -> None:
        if self._lane_lines:
            self.lay_out()

    def activate(self, pane: Pane) -> None:
        if isinstance(pane, Tab):
            if pane is not self.tab:
                self.tab.is_open, pane.is_open = False, True
                pane.opened()
                self._verifier_open = self.verifier.live
            if pane is not self.tab or self.lower is self.journal:
                self.lower = self.detail
            self.tab = pane
        else:
            self.lower = pane
        self.active = pane
        self.lay_out()
        self.screen.set_focus(pane, scroll_visible=False)

    def go_to(self, key: str) -> None:
        self.activate(self.features)
        self.features.reveal(key)

    def bring_up(self, pane: Pane) -> None:
        """Put a pane under the list, unless the person is reading the one that is there."""
        if pane is self.verifier:
            self._open_verifier()
        if self.active is self.tab and pane is not self.lower:
            self.lower = pane
            self.lay_out()

    def visit(self, pane: Pane) -> None:
        self.activate(self.tab if pane is self.active else pane)

    def cycle(self, step: int) -> None:
        self.activate(self._ring[(self._ring.index(self.active) + step) % len(self._ring)])

    def toggle_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self.lay_out()

    def chart(self, width: int) -> list[Content]:
        return self.timeline.chart(width) if self.tab is self.timeline and not self.zoomed else []

    def job_strip(self, width: int) -> list[Content]:
        return self.run.strip_lines(width) if self.tab is self.run else []

    def bar(self, width: int) -> list[Content]:
        tabs = [tab_label(str(tab.id), tab.badge(), tab is self.tab) for tab in self.tabs]
        running = Content.styled("▶", BUSY) if self.verifier.live else BLANK
        verifier = tab_label("verifier", running, self.active is self.verifier)
        journal = tab_label("journal", BLANK, self.active is self.journal)
        kept = verifier if running or self.active is self.verifier else journal
        return [tab_bar(tabs, (verifier, journal), kept, width)]


class Detail(TextPane):
    def __init__(self) -> None:
        super().__init__("detail")
        self._source: tuple[Tab[Any], Any, Snapshot] | None = None
        self._subject: Hashable = None
        self.label(Content("Detail"))

    def show(self, tab: Tab[Any], snapshot: Snapshot) -> None:
        row = tab.selected
        self._source = None if row is None else (tab, row, snapshot)
        subject = None if row is None else (tab.id, tab.key_of(row))
        is_log = isinstance(tab, RunTab) and tab.on_workers
        self.follows_end = is_log and (subject != self._subject or self.is_at_end)
        if subject != self._subject:
            self._subject = subject
            self.scroll_line(0)
        self.label(line("Detail" if row is None else tab.describe(row, snapshot)[0]))
        self.rewrap()

    def paragraphs(self) -> Iterable[Paragraph]:
        if self._source is None:
            return [line("Nothing is selected.", DIM)]
        tab, row, snapshot = self._source
        return tab.describe(row, snapshot)[1]
