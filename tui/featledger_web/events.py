"""The streams of the open pages. A change is rendered once for each view, and a slow reader skips ahead."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from starlette.concurrency import run_in_threadpool

from featledger.store.crash_log import explain
from featledger_web.pages import PING_SECONDS, Page

MOST_STREAMS = 100
_REST_SECONDS = 0.15  # between two renderings of a view
_RETRY = b"retry: 1000\n\n"
_PING = b"event: ping\ndata: 1\n\n"


@dataclass(eq=False)
class _View:
    event: bytes = b""  # the latest
    has_failed: bool = False
    is_stale: asyncio.Event = field(default_factory=asyncio.Event)
    readers: set[asyncio.Event] = field(default_factory=set)  # each is set when there is news for it


class Streams:
    """Use it on the server's event loop only."""

    def __init__(self, render: Callable[[str], Page], failed: Callable[[str], object]) -> None:
        self._render, self._failed = render, failed
        self._views: dict[str, tuple[_View, asyncio.Task[None]]] = {}
        self._closed = False

    @property
    def is_full(self) -> bool:
        return sum(len(view.readers) for view, _ in self._views.values()) >= MOST_STREAMS

    def changed(self) -> None:
        for view, _ in self._views.values():
            view.is_stale.set()

    def close(self) -> None:
        self._closed = True
        for view, _ in self._views.values():
            _tell(view)

    async def stream(self, path: str, is_admitted: Callable[[], bool]) -> AsyncGenerator[bytes, None]:
        if path not in self._views:
            view = _View()
            self._views[path] = view, asyncio.create_task(self._keep_rendered(path, view))
        (view, task), news, sent = self._views[path], asyncio.Event(), b""
        view.readers.add(news)
        try:
            yield _RETRY
            while not (self._closed or view.has_failed) and is_admitted():
                news.clear()
                if view.event != sent:
                    yield (sent := view.event)
                    continue
                with suppress(TimeoutError):
                    async with asyncio.timeout(PING_SECONDS):
                        await news.wait()
                if not news.is_set():
                    yield _PING
        finally:
            view.readers.remove(news)
            if not view.readers:
                task.cancel()
                del self._views[path]

    async def _keep_rendered(self, path: str, view: _View) -> None:
        while True:
            view.is_stale.clear()
            try:
                event = await run_in_threadpool(lambda: f"data: {self._render(path).as_event()}\n\n".encode())
            except Exception as error:
                # Its streams end, so that no page passes for live while it stands still.
                self._failed(explain(error))
                view.has_failed = True
                _tell(view)
                return
            if event != view.event:
                view.event = event
                _tell(view)
            await asyncio.sleep(_REST_SECONDS)
            await view.is_stale.wait()


def _tell(view: _View) -> None:
    for news in view.readers:
        news.set()
