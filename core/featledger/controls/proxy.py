"""An HTTP proxy in front of one of our own servers, which records its requests and can break one of them.

It passes bytes on as they come, so that streams and websockets work. Each connection holds one request.
"""

import io
import json
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPException, HTTPMessage, HTTPResponse, parse_headers
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread
from types import SimpleNamespace
from typing import NamedTuple, cast
from urllib.parse import parse_qs, urlsplit

from featledger.controls.page_content import CONTENT_FUNCTION
from featledger.servers.address import Address

_MOST_KEPT = 1 << 20  # bytes of a body
_CHUNK = 1 << 16
_IDENTIFIER = re.compile(r"(?!v\d+$).*\d.*|[\w-]{20,}(?<![a-z-]{20})")
_OPERATION = re.compile(rb'"operationName": *"(\w+)"|"query": *"(?:\s|\\n)*(?:query|mutation) +(\w+)')
_READING = re.compile(rb'"query": *"(?:\s|\\n)*(?:query\b[^"]*)?\{')

# A watched page asks for one of these, with its own path behind it, whenever it goes blank or shows text.
BLANK, DRAWN, TIME_HEADER = "/__featledger/blank/", "/__featledger/drawn/", "Featledger-Time"
CONTENT_HEADER = "Featledger-Content"  # what the page showed before the test first acted on it
VISIT_HEADER = "Featledger-Visit"  # differs each time that a document is loaded
_WATCHER = f"""<script>(() => {{
  document.currentScript.remove();
  const send = window.fetch.bind(window);
  const readContent = {CONTENT_FUNCTION};
  let last, content = "", actedOn;
  for (const kind of ["pointerdown", "keydown", "input", "click"])
    addEventListener(kind, () => (actedOn = location.pathname), true);
  const look = () => {{
    const path = (document.body?.innerText.trim() ? "{DRAWN}" : "{BLANK}") + location.pathname.slice(1);
    const headers = {{ "{TIME_HEADER}": (performance.timeOrigin + performance.now()).toFixed(3) }};
    if (actedOn !== location.pathname) content = new URLSearchParams({{ "": readContent().slice(0, 1000) }});
    headers["{CONTENT_HEADER}"] = String(content).slice(1);
    headers["{VISIT_HEADER}"] = performance.timeOrigin;
    const now = path + content;
    if (now !== last) send(location.origin + path, {{ headers, keepalive: true }}).catch(() => {{}});
    last = now;
  }};
  new MutationObserver(look).observe(document, {{ childList: true, subtree: true, attributes: true }});
  setInterval(look, 200);
  look();
}})()</script>""".encode()


class Route(NamedTuple):
    """What stays the same in a request from one run to the next."""

    server: str
    method: str  # WEBSOCKET for one
    path: str  # with :id for each identifier
    parameters: tuple[str, ...] = ()  # the names in its query
    operation: str = ""  # of GraphQL, or a Next.js action

    def __str__(self) -> str:
        return f"{self.method} {self.path}" + f" ({self.operation[:40]})" * bool(self.operation)


@dataclass
class Exchange:
    """A request, and as much of its answer as has come."""

    route: Route
    asked: HTTPMessage
    writes: bool
    status: int = 0
    answered: HTTPMessage = field(default_factory=HTTPMessage)
    answer: bytearray = field(default_factory=bytearray)  # as it was sent, with its head

    @property
    def is_page(self) -> bool:
        return self.status == 200 and self.answered.get_content_type() == "text/html"

    @property
    def body(self) -> bytes:
        with suppress(HTTPException, ValueError):
            source = SimpleNamespace(makefile=lambda _: io.BytesIO(self.answer))
            response = HTTPResponse(cast(socket.socket, source))
            response.begin()
            return response.read()
        return b""


class Breakage(NamedTuple):
    route: Route
    answer: bytes  # given in the server's place. With none, a websocket opens and then stays silent


@dataclass
class Traffic:
    """What the proxies of one run share."""

    breakage: Breakage | None = None
    exchanges: list[Exchange] = field(default_factory=list)
    broke: bool = False
    watched: bool = False

    def begin(self, breakage: Breakage | None) -> None:
        self.breakage, self.exchanges, self.broke = breakage, [], False


def emptied_answer(exchange: Exchange, error: bool) -> bytes:
    """An error, or else a success of the recorded shape with nothing in it."""
    if exchange.route.method == "WEBSOCKET":
        return b""
    status = 500 if error else exchange.status if exchange.status < 400 else 200
    body = b""
    if exchange.answered.get_content_subtype().endswith("json") and status != 204:
        body = b"{}"
        with suppress(ValueError, RecursionError):
            if not error and exchange.status < 400:
                body = json.dumps(_emptied(json.loads(exchange.body))).encode()
    kept = [
        f"{name}: {value}"
        for name, value in exchange.answered.items()
        if re.fullmatch(r"content-type|location|access-control-.*", name.lower())
    ]
    head = (f"HTTP/1.1 {status} Broken", *kept, f"Content-Length: {len(body)}", "Connection: close", "", "")
    return "\r\n".join(head).encode("latin-1") + body


def _emptied(value: object) -> object:
    if isinstance(value, dict):
        return {key: _emptied(each) for key, each in value.items()}
    return value if isinstance(value, bool) else type(value)()


@contextmanager
def proxy(traffic: Traffic, name: str, address: Address) -> Iterator[Address]:
    """Yields the loopback address at which it stands in for the server."""
    # A server may listen on either of localhost's addresses.
    is_named = address.host.endswith("localhost")
    host = "localhost" if is_named or address.host == "127.0.0.1" else address.host
    with _Proxy(name, (host, address.port), traffic) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield address._replace(
                host=address.host if is_named else "127.0.0.1", port=server.server_address[1]
            )
        finally:
            server.shutdown()
            for connection in list(server.open):
                _hang_up(connection)


class _Proxy(ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 512

    def __init__(self, name: str, address: tuple[str, int], traffic: Traffic) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.name, self.address, self.traffic = name, address, traffic
        self.open: set[socket.socket] = set()


class _Relay(StreamRequestHandler):
    server: _Proxy
    rfile: io.BufferedReader
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.open.add(self.connection)
        with suppress(OSError, HTTPException, ValueError):
            self._relay()
        self.server.open.discard(self.connection)

    def _relay(self) -> None:
        line = self.rfile.readline(_CHUNK)
        method, target, _ = line.decode("latin-1").split(" ")
        headers, traffic = parse_headers(self.rfile), self.server.traffic
        if "Expect" in headers:
            self.connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        start = self.rfile.read(min(int(headers.get("Content-Length", 0)), _MOST_KEPT))
        exchange = _exchange(self.server.name, method, target, headers, start)
        traffic.exchanges.append(exchange)
        breakage = traffic.breakage if traffic.breakage and traffic.breakage.route == exchange.route else None
        traffic.broke |= breakage is not None
        if exchange.route.path.startswith((BLANK, DRAWN)):
            self.connection.sendall(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
            return
        if breakage and breakage.answer:
            self.connection.sendall(breakage.answer)
            self.connection.shutdown(socket.SHUT_WR)  # a client may read until the end
            while self.rfile.read1(_CHUNK):  # closing on unread bytes would reset the connection
                pass
            return
        with socket.create_connection(self.server.address) as upstream, upstream.makefile("rb") as answers:
            upgrades = exchange.route.method == "WEBSOCKET"
            upstream.sendall(line + _head(headers, upgrades, "accept-encoding", "expect") + start)
            Thread(target=self._send_rest, args=(upstream, breakage is not None), daemon=True).start()
            try:
                self._answer(exchange, answers, silent=breakage is not None)
            finally:
                _hang_up(self.connection)

    def _send_rest(self, upstream: socket.socket, silent: bool) -> None:
        with suppress(OSError, ValueError):
            while data := self.rfile.read1(_CHUNK):
                upstream.sendall(b"" if silent else data)
        _hang_up(upstream)

    def _answer(self, exchange: Exchange, answers: io.BufferedReader, silent: bool) -> None:
        while exchange.status < 200 and exchange.status != 101:  # early hints come before the answer
            line = answers.readline(_CHUNK)
            _, status, *_ = line.split()
            exchange.status, exchange.answered = int(status), parse_headers(answers)
        head = line + _head(exchange.answered, exchange.status == 101)
        is_shown = exchange.is_page and exchange.asked.get("Sec-Fetch-Dest") == "document"
        if self.server.traffic.watched and is_shown and "Content-Encoding" not in exchange.answered:
            exchange.answer += head + answers.read()
            dropped = ("content-length", "transfer-encoding", "content-security-policy")
            self.connection.sendall(
                line + _head(exchange.answered, False, *dropped) + exchange.body + _WATCHER
            )
            return
        # A redirect to the server's own port would lead the test around us.
        own = rb"(?im)^(location: *https?://[^/:]+:)%d\b" % self.server.address[1]
        self.connection.sendall(re.sub(own, rb"\g<1>%d" % self.server.server_address[1], head))
        exchange.answer += head
        keeps = exchange.is_page or exchange.answered.get_content_subtype().endswith("json")
        while data := answers.read1(_CHUNK):
            if keeps and len(exchange.answer) < _MOST_KEPT:
                exchange.answer += data
            self.connection.sendall(b"" if silent else data)


def _exchange(server: str, method: str, target: str, headers: HTTPMessage, body: bytes) -> Exchange:
    address = urlsplit(target)
    path = "/".join(":id" if _IDENTIFIER.fullmatch(part) else part for part in address.path.split("/"))
    parameters = tuple(sorted(parse_qs(address.query)))
    named = _OPERATION.search(body)
    operation = (named[1] or named[2]).decode() if named else headers.get("Next-Action", "")
    writes = method not in ("GET", "HEAD", "OPTIONS") and not _READING.search(body)
    method = "WEBSOCKET" if headers.get("Upgrade", "").lower() == "websocket" else method
    return Exchange(Route(server, method, path, parameters, operation), headers, writes)


def _head(headers: HTTPMessage, upgrades: bool, *dropped: str) -> bytes:
    dropped += ("connection", "keep-alive")
    lines = [f"{name}: {value}" for name, value in headers.items() if name.lower() not in dropped]
    return "\r\n".join((*lines, f"Connection: {'Upgrade' if upgrades else 'close'}", "", "")).encode(
        "latin-1"
    )


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
