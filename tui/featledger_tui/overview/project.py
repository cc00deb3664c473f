"""One project of the overview: its session, and its full workbench with a line that leads back."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from featledger.model.snapshot import Snapshot
from featledger.project import Project
from featledger.watch.watcher import ProjectFolder, Watcher
from featledger_tui.screen import MainScreen
from featledger_tui.session import Alarmed, Done, Failed, Loaded, Session, Unreadable
from featledger_tui.widgets.bar import Bar

BACK_KEY = "0"


class OverviewSession(Session):
    """A session that the overview's watcher feeds, whether or not its workbench is on screen."""

    def __init__(
        self,
        project: Project,
        folder: ProjectFolder,
        watcher: Watcher,
        tell_overview: Callable[[Alarmed | Done | Failed, bool], object],
    ) -> None:
        super().__init__(project, self._route)
        self._folder, self._shared_watcher, self._tell_overview = folder, watcher, tell_overview
        self._screen: Callable[[Message], object] | None = None
        self._missed: dict[type[Message], Message] = {}

    async def start(self) -> None:
        """Start nothing: the overview's watcher is running already."""

    def consider(self, snapshot: Snapshot) -> None:
        """Ignore the screen's call: `receive` considers every snapshot, in order."""

    def receive(self, snapshot: Snapshot) -> None:
        self._route(Loaded(snapshot))
        if snapshot.notes_read:
            super().consider(snapshot)

    def receive_problem(self, problem: str) -> None:
        self._route(Unreadable(problem))

    def refresh(self) -> None:
        self._shared_watcher.refresh(self._folder)

    def enter(self, post: Callable[[Message], object]) -> None:
        missed, self._missed = self._missed, {}
        for message in missed.values():
            post(message)
        self._screen = post
        self._shared_watcher.show(self._folder)

    def leave(self) -> None:
        self._screen = None
        self._shared_watcher.show(None)

    def _route(self, message: Message) -> None:
        screen = self._screen
        if screen:
            screen(message)
        if isinstance(message, Alarmed | Done | Failed):
            self._tell_overview(message, screen is not None)
        elif not screen:
            # The latest of each kind is enough to bring the workbench up to date.
            self._missed.pop(type(message), None)
            self._missed[type(message)] = message


class ProjectScreen(MainScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding(BACK_KEY, "overview", priority=True)]

    def __init__(self, session: OverviewSession, way_back: Callable[[int], Sequence[Content]]) -> None:
        super().__init__(session.project, None, (), session)
        self._session = session
        self._was_left = False  # its clocks stand still while the overview is shown
        self.way_back = Bar("way-back", way_back)

    def compose(self) -> Iterator[Widget]:
        yield self.way_back
        yield from super().compose()

    def redraw(self) -> None:
        super().redraw()
        self.way_back.redraw()

    async def action_do(self, name: str) -> None:
        await (self.action_overview() if name == "overview" else super().action_do(name))

    async def action_overview(self) -> None:
        self._session.leave()
        for clock in self._clocks:
            clock.pause()
        self._was_left = True
        await self.app.pop_screen()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        if self._was_left:
            self._was_left = False
            for clock in self._clocks:
                clock.resume()
            self._tick()
            self.redraw()
