"""Where a server is to listen, and whether it answers there."""

import re
import socket
from contextlib import suppress
from errno import EADDRINUSE
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from featledger.model.config import Server

_PORT = re.compile(r":(?:\$PORT|\$\{PORT\}|\{PORT\})(?!\w)", re.IGNORECASE)
ANSWER_SECONDS = 30.0  # a development server compiles a page when it is first asked for
_MOST_REDIRECTS, _MOST_BYTES = 5, 1 << 20


class Address(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str  # that answers once it is ready. Empty if listening is enough

    @property
    def url(self) -> str:
        return f"{self.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"


def written_address(ready: str) -> Address:
    """The address in a `ready` setting, with port 0 unless it fixes one. Raises ValueError."""
    if "://" not in ready:
        ready = re.sub(r"^\$\{?FEATLEDGER_URL\w*\}?/?", "/", ready)
        if not re.match(r"(?:localhost|127\.0\.0\.1)(?::|/|$)", ready):
            return Address("http", "127.0.0.1", 0, ready and "/" + ready.removeprefix("/"))
        ready = f"http://{ready}"
    parts = urlsplit(_PORT.sub("", ready))
    host = "127.0.0.1" if parts.hostname == "0.0.0.0" else parts.hostname or ""
    if not re.fullmatch(r"(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|::1", host):
        raise ValueError("it should be a path such as /health, or a URL on localhost")
    path = (parts.path or "/") + f"?{parts.query}" * bool(parts.query)
    return Address(parts.scheme, host, parts.port or 0, path if parts.scheme in ("http", "https") else "")


def fixed_port(server: Server) -> int:
    """The port that its `ready` URL names, or 0."""
    return written_address(server.ready).port


def choose_address(server: Server, taken: set[int]) -> Address:
    """Its fixed port if that is free. Otherwise any free one, which it may still take from `PORT`."""
    address = written_address(server.ready)
    while not address.port or address.port in taken or not is_free(address.port):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = address._replace(port=probe.getsockname()[1])
    taken.add(address.port)
    return address


def is_free(port: int) -> bool:
    for family, host in ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")):
        try:
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((host, port))
        except OSError as error:
            if error.errno == EADDRINUSE:
                return False
    return True


def status_at(address: Address) -> int | None:
    """The HTTP status of its path, or None. It uses no proxy and follows no redirect."""
    return _get(address, ANSWER_SECONDS, 0)[0]


def page_at(address: Address, seconds: float) -> tuple[int | None, str]:
    """The status and the text of its root. It follows redirects only within the server."""
    path = "/"
    for _ in range(_MOST_REDIRECTS):
        status, location, text = _get(address._replace(path=path), seconds, _MOST_BYTES)
        target = urlsplit(urljoin(address.url + path, location))
        if not location or not target.netloc.endswith(f":{address.port}"):
            break
        path = (target.path or "/") + f"?{target.query}" * bool(target.query)
    return status, text


def _get(address: Address, seconds: float, size: int) -> tuple[int | None, str, str]:
    """The status, where it redirects to, and the start of the body."""
    import http.client
    import ssl

    host = "localhost" if address.host.endswith(".localhost") else address.host
    if address.scheme == "https":
        context = ssl.create_default_context()
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # it is our own child
        connection: http.client.HTTPConnection = http.client.HTTPSConnection(
            host, address.port, timeout=seconds, context=context
        )
    else:
        connection = http.client.HTTPConnection(host, address.port, timeout=seconds)
    try:
        with suppress(OSError, http.client.HTTPException):
            connection.request("GET", quote(address.path, "/?&=%:+,@"), headers={"Accept": "text/html,*/*"})
            with connection.getresponse() as answer:
                is_stream = "event-stream" in answer.getheader("Content-Type", "")
                text = "" if is_stream else answer.read(size).decode(errors="replace")
                return answer.status, answer.getheader("Location", ""), text
        return None, "", ""
    finally:
        connection.close()


def means_ready(status: int | None, path: str) -> bool:
    """A login page will do, and so will an API that has nothing at its root."""
    return status is not None and (status < 404 or (status < 500 and path == "/"))
