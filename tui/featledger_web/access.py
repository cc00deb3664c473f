"""What every request must pass before a route sees it: its Host, its Origin, the token and the size limit."""

import asyncio
from collections.abc import Sequence
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from featledger.store.page_token import is_token
from featledger_web import pages

WEBHOOK = "/webhook/github"  # it has a signature in place of the token
STYLE_SHEET = "/static/page.css"  # the page that asks for the token needs it
FORM_BYTES = 64 * 1024
WEBHOOK_BYTES = 1024 * 1024
COOKIE = "featledger_token"
_COOKIE_SECONDS = 90 * 24 * 3600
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
    """A page for a browser that came to read one, and JSON for anything else."""
    if _wants_page(request):
        return HTMLResponse(pages.notice(message, needs_link=status == 401), status)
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
        request, cookies = Request(scope, receive), list[str]()

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                for cookie in cookies:
                    headers.append("Set-Cookie", cookie)
            await send(message)

        answer = self._app
        try:
            self._check_host(request)
            self._check_origin(request)
            is_webhook = scope["path"] == WEBHOOK
            if request.method in _READING and "token" in request.query_params:
                cookies.append(self._cookie(_admit(request, request.query_params["token"]), request))
                if _wants_page(request):
                    answer = RedirectResponse(_without_token(request), 303)
            elif not (is_webhook or scope["path"] == STYLE_SHEET):
                _admit(request, _credential(request))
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

    def _cookie(self, token: str, request: Request) -> str:
        # Lax, so that the link in a notification opens the page. Origin guards the forms.
        cookie = f"{COOKIE}={token}; Path=/; Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
        named = (urlsplit(url) for url in self._urls)
        is_secure = any(url.scheme == "https" and url.hostname == _host_name(request) for url in named)
        return cookie + "; Secure" * is_secure


def _host_name(request: Request) -> str | None:
    host = request.headers.get("host", "")
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return None
    return parts.hostname if parts.netloc == host and "@" not in host else None


def _credential(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    cookie = request.cookies.get(COOKIE, "")
    if cookie and request.method not in _READING and "origin" not in request.headers:
        raise HTTPException(403, "A form must say which page it comes from.")
    return cookie


def _admit(request: Request, token: str) -> str:
    if not is_token(token):
        raise HTTPException(401, "Open the address that `featledger serve` printed, with its token.")
    request.state.token = token
    return token


def _wants_page(request: Request) -> bool:
    return request.method == "GET" and "text/html" in request.headers.get("accept", "")


def _without_token(request: Request) -> str:
    rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
    # Two slashes would lead to another host.
    return "/" + quote(request.scope["path"].lstrip("/")) + f"?{rest}" * bool(rest)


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
