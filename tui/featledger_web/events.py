"""The streams of the open pages. A change is rendered once for each view, and a slow reader skips ahead.

An event is JSON with a `title` and the changed `regions`. Each is a list of pieces to join with line breaks.
A piece is HTML, or the start and end of a run of lines that the reader has of that region already.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from starlette.concurrency import run_in_threadpool

from featledger.store.crash_log import explain
from featledger_web.pages import PING_SECONDS, Page

MOST_STREAMS = 100
_REST_SECONDS = 0.15  # between two renderings of a view
_PING = b"event: ping\ndata: 1\n\n"


@dataclass(eq=False)
class _View:
    page: Page = field(default_factory=lambda: Page("", {}))
    version: int = 0  # counts its changes
    change: bytes = b""  # the event for a reader that has the version before
    has_failed: bool = False
    is_stale: asyncio.Event = field(default_factory=asyncio.Event)
    readers: set[asyncio.Event] = field(default_factory=set)  # each is set when there is news for it

    def show(self, page: Page) -> None:
        if page != self.page:
            self.change = _event(page, self.page.regions)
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
                    event = view.change if view.version == sent + 1 else _event(view.page, {})
                    sent = view.version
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


def _event(page: Page, old: Mapping[str, str]) -> bytes:
    regions = {
        name: _pieces(old[name], html) if name in old else [html]
        for name, html in page.regions.items()
        if html != old.get(name)
    }
    return f"data: {json.dumps({'title': page.title, 'regions': regions})}\n\n".encode()


def _pieces(old: str, new: str) -> list[str | list[int]]:
    """`new`, by way of the lines that it shares with `old`. difflib could take quadratic time."""
    lines = str(old).split("\n")
    places = {line: place for place, line in enumerate(lines)}
    pieces: list[str | list[int]] = []
    for line in str(new).split("\n"):
        if pieces and isinstance(run := pieces[-1], list) and lines[run[1] : run[1] + 1] == [line]:
            run[1] += 1
        else:
            pieces.append([places[line], places[line] + 1] if line in places else line)
    return pieces
