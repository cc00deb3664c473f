"""What every request must pass before a route sees it: its Host, its Origin, the token and the size limit.

There is no cookie, since a browser would send it to every port of the host, the project's own app included.
The page keeps the token in its origin's storage, and sends it as a header.
"""

import asyncio
from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from featledger.store.page_token import is_signature, is_token
from featledger_web import pages

WEBHOOK = "/webhook/github"  # it has a signature in place of the token
STATIC = "/static/"  # the same for everyone, and needed to send the token
FORM_BYTES = 64 * 1024
WEBHOOK_BYTES = 1024 * 1024
_BODY_SECONDS = 10
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_READING = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # under no-referrer, a form's Origin would be null
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refusal(request: Request, status: int, message: str) -> Response:
    """A page for a browser that came to read one, and JSON for anything else.

    Following a link sends no token. The browser then gets an empty page, whose script asks with its own.
    """
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(pages.shell(None) if status == 401 else pages.notice(message), status)
    return JSONResponse({"message": message}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else {})


class Access:
    """Refuses what is not the person's, and leaves the body of the rest in `request.state.body`.

    `names` are the hosts that the server answers to, beside loopback and the address that was called.
    `urls` are the origins at which a tunnel or a proxy shows it.
    """

    def __init__(self, app: ASGIApp, names: Sequence[str], urls: Sequence[str]) -> None:
        self._app, self._urls = app, urls
        self._names = {*_LOOPBACK, *map(str.lower, names), *(urlsplit(url).hostname for url in urls)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._app
        try:
            self._check_host(request)
            self._check_origin(request)
            is_webhook = scope["path"] == WEBHOOK
            if not (is_webhook or scope["path"].startswith(STATIC) or _is_signed(request)):
                request.state.token = _token(request)
            request.state.body = await _body(request, WEBHOOK_BYTES if is_webhook else FORM_BYTES)
        except HTTPException as error:
            answer = refusal(request, error.status_code, error.detail)
        await answer(scope, receive, with_headers)

    def _check_host(self, request: Request) -> None:
        """Keeps out a site whose name was pointed at this machine. A tunnel may change the port."""
        called = (request.scope.get("server") or ("",))[0]
        if (name := _host_name(request)) is None or name not in (*self._names, called):
            raise HTTPException(403, "This server does not go by that name. `serve --url` adds one.")

    def _check_origin(self, request: Request) -> None:
        """The port counts here: the project's own app on localhost is another origin."""
        origin, host = request.headers.get("origin"), request.headers["host"].lower()
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}", *self._urls):
            raise HTTPException(403, "Another site may not call this server.")


def _host_name(request: Request) -> str | None:
    host = request.headers.get("host", "")
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return None
    return parts.hostname if parts.netloc == host and "@" not in host else None


def _is_signed(request: Request) -> bool:
    """An `<img>` can send no header, so a picture's address has a signature that opens that path alone."""
    signature = request.query_params.get("signature")
    return request.method in _READING and bool(signature and is_signature(signature, request.scope["path"]))


def _token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        token = request.query_params.get("token", "") if request.method in _READING else ""
    if not is_token(token := token.strip()):
        raise HTTPException(401, "Open the address that `featledger serve` printed, with its token.")
    return token


async def _body(request: Request, most: int) -> bytes:
    body, too_large = bytearray(), HTTPException(413, f"That is too long: the limit is {most // 1024} KB.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The request did not arrive whole.") from None
    return bytes(body)
