"""The bridge from the core's live session to Textual: its events as messages, and its waits as coroutines."""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from textual.message import Message

from featledger.model.snapshot import Snapshot
from featledger.views import session as live
from featledger_tui.suggester import Suggester

if TYPE_CHECKING:
    from featledger.project import Project
    from featledger_tui.editor.drafts import Draft
    from featledger_web.server import PageServer

T = TypeVar("T")


@dataclass(repr=False, eq=False)
class Loaded(live.Loaded, Message): ...


@dataclass(repr=False, eq=False)
class Unreadable(live.Unreadable, Message): ...


@dataclass(repr=False, eq=False)
class QueueChanged(live.QueueChanged, Message): ...


@dataclass(repr=False, eq=False)
class Judged(live.Judged, Message): ...


@dataclass(repr=False, eq=False)
class Swept(live.Swept, Message): ...


@dataclass(repr=False, eq=False)
class Done(live.Done, Message): ...


@dataclass(repr=False, eq=False)
class Failed(live.Failed, Message): ...


@dataclass(repr=False, eq=False)
class Alarmed(live.Alarmed, Message): ...


@dataclass(repr=False, eq=False)
class ProvingChanged(live.ProvingChanged, Message): ...


@dataclass(repr=False, eq=False)
class AppChanged(live.AppChanged, Message): ...


_MESSAGES: dict[type, Callable[..., Message]] = {
    message.__bases__[0]: message
    for message in (
        Loaded,
        Unreadable,
        QueueChanged,
        Judged,
        Swept,
        Done,
        Failed,
        Alarmed,
        AppChanged,
        ProvingChanged,
    )
}


class Session(live.LiveSession):
    """A live session that posts messages, with what the workbench's dialogs keep between their openings."""

    def __init__(self, project: "Project", post: Callable[[Message], object]) -> None:
        super().__init__(project, lambda event: post(_MESSAGES[type(event)](**vars(event))))
        self.suggester = Suggester(project)
        self.drafts: dict[Hashable, Draft] = {}
        self.page_server: PageServer | None = None

    async def start(self) -> Snapshot | None:
        """Start watching, and return the first snapshot if it comes in a moment."""
        self.watch()
        return await asyncio.to_thread(self.first_snapshot)

    async def call(self, work: Callable[[], T]) -> T:
        """Await work on the worker thread, for a caller that shows its error itself."""
        return await asyncio.wrap_future(self.future(work))

    def serve_page(self) -> str:
        """Serve the live page, unless some server does already, and return its address with the token."""
        from featledger.store.page_links import link_to
        from featledger.store.page_token import new_token, read_token
        from featledger.watch.watcher import ProjectFolder
        from featledger_web.addresses import with_token
        from featledger_web.server import PageServer

        root = self.project.root
        if (link := link_to(root)) is None:
            self.stop_page()
            folder = ProjectFolder(root, self.project.read_only, root.name, self.project)
            self.page_server = PageServer([folder], lambda why: self._emit(live.Failed(why)))
            link = self.page_server.public
        return with_token(link, read_token() or new_token())

    def stop_page(self) -> None:
        server, self.page_server = self.page_server, None
        if server:
            server.close()

    def close(self) -> None:
        self.suggester.close()
        super().close()
        self.stop_page()
