"""Running the live page on a thread of its own, for `featledger serve` and for the workbench."""

import asyncio
import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from threading import Thread

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from featledger.config.loader import learn_own_secrets, read_preferences
from featledger.store.page_links import publishing_link
from featledger.store.page_token import new_token, read_token
from featledger.watch.watcher import ProjectFolder
from featledger_web.access import Access
from featledger_web.addresses import DEFAULT_HOST, DEFAULT_PORT, addresses_of, is_loopback, listen, origin_of
from featledger_web.app import make_app
from featledger_web.events import Streams
from featledger_web.site import Site

MOST_CONNECTIONS = 200
SILENT_SECONDS = 10.0


class PageServer:
    """Serves these projects from now until `close`. `failed` hears of trouble, on any thread."""

    def __init__(
        self,
        folders: Sequence[ProjectFolder],
        failed: Callable[[str], object],
        host: str = DEFAULT_HOST,
        port: int | None = None,
        urls: Sequence[str] = (),
        may_start: bool = False,
    ) -> None:
        urls, usual_url = list(map(origin_of, urls)), read_preferences().serve_url
        self.token = read_token() or new_token()
        learn_own_secrets()
        self._loop: asyncio.AbstractEventLoop | None = None
        site = Site(folders, may_start, lambda: self._on_loop(self._streams.changed), failed)
        self._streams = Streams(site.page, failed)
        with ExitStack() as stack:
            listener = stack.enter_context(listen(host, port))
            # If the usual port is taken, the usual URL leads to another server.
            if usual_url and not urls and port != 0 and (port or listener.getsockname()[1] == DEFAULT_PORT):
                urls = [origin_of(usual_url)]
            self.local, *others = addresses_of(listener)
            self.public = [*urls, *others, self.local][0]  # the best address for another device
            self.is_loopback = is_loopback(listener)
            for number, follower in site.followers.items():
                path = f"/p/{number}" if len(folders) > 1 else "/"
                stack.enter_context(publishing_link(follower.folder.root, self.public + path))
                follower.start()
                stack.callback(follower.close)
            self._server = uvicorn.Server(_config(Access(make_app(site, self._streams), [host], urls)))
            self._thread = Thread(target=asyncio.run, args=[self._serve(listener)], name="page", daemon=True)
            self._thread.start()
            self._closing = stack.pop_all()

    def close(self) -> None:
        self._server.should_exit = True
        self._on_loop(self._streams.close)
        self._thread.join()
        self._closing.close()

    async def _serve(self, listener: socket.socket) -> None:
        self._loop = asyncio.get_running_loop()
        await self._server.serve([listener])

    def _on_loop(self, call: Callable[[], object]) -> None:
        if self._loop:
            with suppress(RuntimeError):  # the loop has ended
                self._loop.call_soon_threadsafe(call)


def _config(app: Access) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        http=_Connection,
        ws="none",
        lifespan="off",
        interface="asgi3",
        log_config=None,
        log_level="critical",
        access_log=False,  # it would hold the token
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )


class _Connection(H11Protocol):
    """Limits the connections. uvicorn counts only requests, and waits for ever for a request's head."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._patience = self.loop.call_later(SILENT_SECONDS, self._drop_if_silent, None)
        if len(self.connections) > MOST_CONNECTIONS:
            transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._patience.cancel()
        super().connection_lost(exc)

    def _drop_if_silent(self, last_request: object) -> None:
        if self.cycle is last_request and (last_request is None or self.cycle.response_complete):
            self.transport.abort()
        else:
            self._patience = self.loop.call_later(SILENT_SECONDS, self._drop_if_silent, self.cycle)
