"""A project's session while the person comes and goes."""

from collections.abc import Callable

from textual.message import Message

from featledger.model.snapshot import Snapshot
from featledger.project import Project
from featledger_tui.session import Alarmed, Done, Failed, Session

News = Alarmed | Done | Failed


class Visit(Session):
    """Inside, it has a full watcher. Outside, the shared poller feeds its alarms and its auto-check."""

    def __init__(self, project: Project, tell_overview: Callable[[News, bool], object]) -> None:
        super().__init__(project, self._route)
        self._tell_overview = tell_overview
        self._screen: Callable[[Message], object] | None = None
        self._missed: dict[type[Message], Message] = {}

    async def start(self) -> None:
        """The screen calls this once. Here it is `enter` that starts a watcher, each time."""

    def enter(self, post: Callable[[Message], object]) -> None:
        missed, self._missed = self._missed, {}
        for message in missed.values():
            post(message)
        self._screen = post
        self.submit(self._watch)

    def leave(self) -> None:
        self._screen = None
        self.submit(self._stop_watching)

    def _stop_watching(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            watcher.stop()

    def consider(self, snapshot: Snapshot) -> None:
        # A new watcher's first snapshot has no backlog and no jobs, which would pass for a change.
        if self._screen and snapshot.notes_read:
            super().consider(snapshot)

    def consider_from_outside(self, snapshot: Snapshot) -> None:
        # One source at a time, or an older snapshot could follow a newer one and an alarm ring twice.
        if not self._screen:
            super().consider(snapshot)

    def _route(self, message: Message) -> None:
        screen = self._screen
        if screen:
            screen(message)
        if isinstance(message, News):
            self._tell_overview(message, screen is not None)
        elif not screen:
            # The latest of each kind is enough to bring the verifier's pane up to date.
            self._missed.pop(type(message), None)
            self._missed[type(message)] = message
