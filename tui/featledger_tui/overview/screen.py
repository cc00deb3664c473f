"""The screen with a row for each project."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from featledger.model.jobs import JobState
from featledger.model.text import plural
from featledger.views.jobs import is_elsewhere
from featledger.views.labels import SYMBOLS
from featledger.views.project_row import ProjectRow
from featledger.watch.watcher import ProjectFolder
from featledger_tui.dialog_keys import OVERVIEW
from featledger_tui.jobs.feed import feed_line
from featledger_tui.jobs.merge import merged
from featledger_tui.jobs.strip import worktree_line
from featledger_tui.keymap import Move, WatchesKeys
from featledger_tui.links import clickable
from featledger_tui.overview.project import BACK_KEY
from featledger_tui.overview.rows import ProjectList, doing
from featledger_tui.panes.headline import Headline
from featledger_tui.styles import BAD, BLANK, BUSY, DIM, WARN, hints, key_hints, line
from featledger_tui.toasts import Toasts
from featledger_tui.widgets.bar import Bar, Lines, spread
from featledger_tui.widgets.pane import MOVE_BINDINGS
from featledger_tui.widgets.text_pane import Hanging, Paragraph, TextPane

_SUMMARY_LINES = 6  # at the least, with its border
_FRAME_LINES = 5  # the headline, the footer, and the list's border and headings
_ACTS = 30


class ProjectsScreen(WatchesKeys, Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "#projects"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(keys, action, priority=True) for key in OVERVIEW for keys, action in key.actions.items()),
        *MOVE_BINDINGS,
    ]

    def __init__(
        self,
        folders: Sequence[ProjectFolder],
        enter: Callable[[ProjectRow], Awaitable[None]],
        start_job: Callable[[ProjectRow], Awaitable[None]],
        toasts: Toasts,
    ) -> None:
        super().__init__()
        self.rows = {folder: ProjectRow(folder, problem=folder.problem) for folder in folders}
        self._enter, self._start_job, self._toasts = enter, start_job, toasts
        self._read_only = folders[0].read_only
        self.list, self._summary = ProjectList([folder.name for folder in folders]), Summary()
        self.list.after_move = self._follow_cursor
        self._headings = Lines(lambda _: [self.list.headings()])
        self._table = Vertical(self._headings, self.list, id="table")
        self._bars = Bar("headline", self._headline), Bar("footer", self._footer)

    def compose(self) -> Iterator[Widget]:
        yield from (self._bars[0], self._table, self._summary, self._bars[1])

    def on_mount(self) -> None:
        self._table.border_title = "Projects"
        self.set_interval(5, self.list.refresh)

    def before_key(self, key: str, printable: bool) -> None:
        self._toasts.key_pressed()

    def show(self, row: ProjectRow) -> None:
        before, self.rows[row.folder] = self.rows[row.folder], row
        if row.snapshot and row.snapshot is not before.snapshot:
            self.list.headlines[row.folder] = Headline(row.snapshot, self._read_only)
        if self.is_current and row != before:
            self._redraw()

    def _redraw(self) -> None:
        self.list.set_rows(list(self.rows.values()))
        self._follow_cursor()
        self._bars[0].redraw()

    def _follow_cursor(self) -> None:
        if row := self.list.selected:
            self._summary.show(row, self.list.headlines.get(row.folder))
        self._bars[1].redraw()

    def on_screen_resume(self) -> None:
        self._redraw()

    def on_resize(self) -> None:
        room = self.app.size.height - _FRAME_LINES - _SUMMARY_LINES
        self.list.styles.height = max(1, min(len(self.rows), room))
        self._redraw()
        self.call_after_refresh(self._headings.redraw)

    def _headline(self, width: int) -> list[Content]:
        rows = self.rows.values()
        jobs = [row.job.state for row in rows if row.job and not row.job.state.has_ended]
        running, alarmed = jobs.count(JobState.RUNNING), sum(bool(row.alarms) for row in rows)
        counts = (
            (running, "running", BUSY),
            (len(jobs) - running, "waiting", WARN),
            (alarmed, "with urgent findings", f"bold {BAD}"),
            (sum(bool(row.problem) for row in rows), "not read", WARN),
        )
        told = hints(*(line(f"{count} {words}", style) for count, words, style in counts if count))
        mode = Content.styled(" read-only " * self._read_only, "bold on $primary 25%")
        return [spread(hints(line(plural(len(rows), "project"), f"bold {BUSY}"), told), mode, width)]

    def _footer(self, width: int) -> list[Content]:
        row, offers = self.list.selected, []
        if row and row.folder.project:
            offers.append(("Enter", f"go in ({BACK_KEY} comes back)"))
            if not row.job_obstacle:
                offers.append(("+", "new job"))
        if any(each.alarms for each in self.rows.values()):
            offers.append(("n", "next urgent"))
        always = key_hints(("t", "theme"), ("q", "quit"), gap="  ")
        return [spread(key_hints(*offers, gap="  "), always, width)]

    def way_back(self, folder: ProjectFolder, width: int) -> list[Content]:
        """The line above a project's workbench."""
        alarmed = [other.name for other, row in self.rows.items() if row.alarms and other is not folder]
        elsewhere = line(f"! findings in {', '.join(alarmed)}" if alarmed else "", BAD)
        back = (
            clickable(key_hints((BACK_KEY, "Projects")), "overview")
            + Content.styled(" / ", DIM)
            + line(folder.name, "bold")
        )
        return [spread(back, elsewhere.truncate(max(1, width // 2), ellipsis=True), width)]

    def action_move(self, name: Move) -> None:
        self.list.go(name)

    async def action_enter(self) -> None:
        if row := self.list.selected:
            await self._enter(row)

    async def action_new_job(self) -> None:
        if row := self.list.selected:
            await self._start_job(row)

    def action_next_alarm(self) -> None:
        rows, after = list(self.rows.values()), self.list.cursor + 1
        if found := next((each for each in rows[after:] + rows[:after] if each.alarms), None):
            self.list.select(found.folder)

    async def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.widget is self.list and self.list.is_on_cursor(event):
            await self.action_enter()


class Summary(TextPane, can_focus=False):
    def __init__(self) -> None:
        super().__init__("summary")
        self._row: ProjectRow | None = None
        self._headline: Headline | None = None

    def show(self, row: ProjectRow, headline: Headline | None) -> None:
        if row is not self._row:
            self._row, self._headline = row, headline
            name, folder = row.folder.name, str(row.folder.path)
            self.label(line(name), None if folder == name else line(folder))
            self.rewrap()

    def paragraphs(self) -> Iterator[Paragraph]:
        if (row := self._row) is None:
            return
        if row.problem:
            yield line(row.problem)
        if self._headline:
            yield self._headline.figure()
            yield self._headline.under_bar(self.columns)
        job, snapshot = row.job, row.snapshot
        if job and not any(alarm.kind == "job_waits" for alarm in row.alarms):
            yield Hanging(Content.styled(f"job {job.number} ", DIM), doing(row))
        if job and snapshot and is_elsewhere(job, snapshot):
            yield worktree_line(job, self.columns)
        for alarm in row.alarms:
            yield Hanging(Content.styled(f"{SYMBOLS['warning']} ", f"bold {BAD}"), line(alarm.message))
        if snapshot and (acts := merged(snapshot.feed[:_ACTS], snapshot.activity[:_ACTS])):
            yield BLANK
            for act in acts[:_ACTS]:
                yield feed_line(act, self.columns).truncate(self.columns, ellipsis=True)
