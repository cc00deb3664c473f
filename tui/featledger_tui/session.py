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

T = TypeVar("T")


@dataclass
class Loaded(live.Loaded, Message): ...


@dataclass
class Unreadable(live.Unreadable, Message): ...


@dataclass
class QueueChanged(live.QueueChanged, Message): ...


@dataclass
class Judged(live.Judged, Message): ...


@dataclass
class Swept(live.Swept, Message): ...


@dataclass
class Done(live.Done, Message): ...


@dataclass
class Failed(live.Failed, Message): ...


@dataclass
class Alarmed(live.Alarmed, Message): ...


@dataclass
class ProvingChanged(live.ProvingChanged, Message): ...


@dataclass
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

    async def start(self) -> Snapshot | None:
        """Start watching, and return the first snapshot if it comes in a moment."""
        self.watch()
        return await asyncio.to_thread(self.first_snapshot)

    async def call(self, work: Callable[[], T]) -> T:
        """Await work on the worker thread, for a caller that shows its error itself."""
        return await asyncio.wrap_future(self.future(work))

    def close(self) -> None:
        self.suggester.close()
        super().close()
