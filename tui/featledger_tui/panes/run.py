"""The Run tab: one pane for the workers, the feed, the items, the jobs, the plan and the lessons.

It does no work, and imports little, until it is opened.
"""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from textual import events
from textual.content import Content
from textual.strip import Strip

from featledger.model.findings import Finding
from featledger.model.snapshot import Entry, Snapshot
from featledger_tui.panes.tab import Tab
from featledger_tui.styles import BAD, BLANK, DIM, FAINT, KEY, WARN, line
from featledger_tui.widgets.rows import Heading
from featledger_tui.widgets.text_pane import Paragraph

if TYPE_CHECKING:
    from featledger.model.jobs import Insight, Job
    from featledger.project import Project
    from featledger_tui.jobs.view import View

_COLUMNS = Heading("", 0)  # stands for a table's header, which the cursor steps over
_BETWEEN = " ─ "
_TITLE_STARTS = 3  # cells from the pane's corner


def open_job(snapshot: Snapshot | None) -> "Job | None":
    """The current job, unless it has ended."""
    job = snapshot.job if snapshot else None
    return job if job and not job.state.has_ended else None


def live_job(snapshot: Snapshot | None) -> "Job | None":
    """The open job, if it has a process."""
    job = open_job(snapshot)
    return job if job and job.state != "interrupted" else None


class RunTab(Tab[Any]):
    def __init__(self, project: "Project") -> None:
        super().__init__("run")
        self._project = project
        self._snapshot: Snapshot | None = None
        self._latest: Snapshot | None = None  # as it came, whichever job is followed
        self._chosen: str | None = None  # the list that a person turned to; else the first
        self._shown = ""
        self.followed: int | None = None  # the job that a person chose; else the newest
        self.label(Content("Run"))

    @cached_property
    def _all_views(self) -> "list[View[Any]]":
        from featledger_tui.jobs.feed import FeedView
        from featledger_tui.jobs.proposals import LessonsView, PlanView
        from featledger_tui.jobs.tables import ItemsView, JobsView
        from featledger_tui.jobs.workers import WorkersView

        return [WorkersView(), FeedView(), ItemsView(), JobsView(), PlanView(), LessonsView(self._project)]

    @property
    def _views(self) -> "list[View[Any]]":
        snapshot = self._snapshot
        return (
            [view for view in self._all_views if view.applies(snapshot)] if snapshot else self._all_views[1:]
        )

    @property
    def view(self) -> "View[Any]":
        """The list that the rows are of."""
        return next((view for view in self._all_views if view.name == self._shown), self._all_views[1])

    @property
    def on_feed(self) -> bool:
        return self._shown in ("", "Feed")

    @property
    def on_workers(self) -> bool:
        return self._shown == "Workers"

    @property
    def job_to_follow(self) -> int | None:
        """The open job under the cursor in the list of jobs."""
        job = self.selected if self._shown == "Jobs" else None
        return job.number if job and not job.state.has_ended else None

    def follow(self, number: int | None) -> None:
        """Show that job at work, or with None the newest."""
        self.followed, self._chosen = number, None
        if self._latest:
            self.show(self._latest)

    @property
    def lesson(self) -> "Insight | None":
        return self.selected if self.view.name == "Lessons" else None

    @property
    def is_following(self) -> bool:
        """Whether a job's progress is on the screen, so that a toast about it would only cover it."""
        return self.is_open and open_job(self._snapshot) is not None

    @property
    def is_counting(self) -> bool:
        """Whether the strip shows a clock that runs."""
        job = open_job(self._snapshot)
        return self.is_open and job is not None and job.state == "running"

    def show(self, snapshot: Snapshot) -> None:
        self._latest, self._snapshot = snapshot, snapshot.following(self.followed)
        if self.is_open:
            self.opened()

    def opened(self) -> None:
        if (snapshot := self._snapshot) is None:
            return
        names = [view.name for view in self._views]
        name = self._chosen if self._chosen and self._chosen in names else names[0]
        turned, self._shown = name != self._shown, name
        if turned:
            self.rows = ()
            self.rewind()
        view, following = self.view, turned or (self.on_feed and self.cursor == 0)
        rows = view.rows(snapshot)
        self.when_empty = view.when_empty()
        self.set_rows([_COLUMNS, *rows] if rows and view.header(self.columns) else rows)
        if following:
            self.rewind()
        refused = sum(each.kind in ("denied", "caught") for each in snapshot.activity)
        self.label(self._title(snapshot), line(f"{refused} denied or caught", BAD) if refused else None)
        if turned:
            self.after_move()

    def _title(self, snapshot: Snapshot) -> Content:
        title = Content()
        for view in self._views:
            current = view is self.view
            name = Content.styled(view.name, f"{KEY} underline" if current else f"not bold {DIM}")
            waiting = view.waiting(snapshot)
            title += Content.assemble(
                (_BETWEEN if title else "", FAINT), name, (f" {waiting}" if waiting else "", f"bold {WARN}")
            )
        return title

    def turn_to(self, index: int) -> None:
        views = self._views
        self._chosen = views[index % len(views)].name if index % len(views) else None
        self.opened()

    def turn(self, step: int) -> None:
        self.turn_to(self._views.index(self.view) + step)

    def on_click(self, event: events.Click) -> None:
        before = event.x - _TITLE_STARTS
        if event.y == 0 and self._snapshot and 0 <= before < len(title := self._title(self._snapshot)):
            self.turn_to(title.plain[:before].count(_BETWEEN.strip()))

    def badge(self) -> Content:
        waiting = len(self._snapshot.insights) if self._snapshot else 0
        return Content.styled(f"({waiting})", f"bold {WARN}") if waiting else BLANK

    def strip_lines(self, width: int) -> list[Content]:
        if not (self._snapshot and self._snapshot.job):
            return []
        from featledger_tui.jobs.strip import strip_lines

        return strip_lines(self._snapshot.job, self._snapshot, width)

    def key_of(self, row: Any) -> Hashable:
        return self._shown, self.view.key_of(row)

    def entry(self) -> Entry | None:
        row = self.selected
        return self.view.entry(row, self._snapshot) if row is not None and self._snapshot else None

    def review(self) -> Finding | None:
        return self.selected if isinstance(self.selected, Finding) else None

    def draw(self, row: Any) -> Content:
        return self.view.draw(row, self.columns - 1)

    def render_line(self, y: int) -> Strip:
        if self.rows and self.rows[0] is _COLUMNS and y + self.scroll_offset.y == 0:
            return self.strip(Content.styled(f" {self.view.header(self.columns - 1).plain}", DIM))
        return super().render_line(y)

    def describe(self, row: Any, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        return self.view.describe(row, snapshot.following(self.followed))
