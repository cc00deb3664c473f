"""The streams of the open pages. A change is rendered once for each view, and a slow reader skips ahead."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from starlette.concurrency import run_in_threadpool

from featledger.store.crash_log import explain
from featledger_web.pages import PING_SECONDS, Page

MOST_STREAMS = 100
_REST_SECONDS = 0.15  # between two renderings of a view
_PING = b"event: ping\ndata: 1\n\n"


@dataclass(eq=False)
class _View:
    page: Page | None = None
    version: int = 0  # counts its changes
    whole: bytes = b""  # the event for a new reader, or one that has missed a change
    change: bytes = b""  # the event with only the regions that the last change touched
    has_failed: bool = False
    is_stale: asyncio.Event = field(default_factory=asyncio.Event)
    readers: set[asyncio.Event] = field(default_factory=set)  # each is set when there is news for it

    def show(self, page: Page) -> None:
        if page != self.page:
            old = self.page.regions if self.page else {}
            changed = {name: html for name, html in page.regions.items() if html != old.get(name)}
            self.whole, self.change = _event(page), _event(replace(page, regions=changed))
            self.page, self.version = page, self.version + 1
            self.tell()

    def tell(self) -> None:
        for news in self.readers:
            news.set()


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
            view.tell()

    async def stream(self, path: str, is_admitted: Callable[[], bool]) -> AsyncGenerator[bytes, None]:
        if path not in self._views:
            view = _View()
            self._views[path] = view, asyncio.create_task(self._keep_rendered(path, view))
        (view, task), news, sent = self._views[path], asyncio.Event(), 0
        view.readers.add(news)
        try:
            while not (self._closed or view.has_failed) and is_admitted():
                news.clear()
                if view.version != sent:
                    event, sent = view.change if view.version == sent + 1 else view.whole, view.version
                    yield event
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
                view.show(await run_in_threadpool(self._render, path))
            except Exception as error:
                # Its streams end, so that no page passes for live while it stands still.
                self._failed(explain(error))
                view.has_failed = True
                view.tell()
                return
            await asyncio.sleep(_REST_SECONDS)
            await view.is_stale.wait()


def _event(page: Page) -> bytes:
    return f"data: {page.as_event()}\n\n".encode()
