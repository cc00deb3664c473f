"""The routes. Starlette runs the plain functions among them on threads."""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from functools import partial
from threading import Lock
from urllib.parse import parse_qsl, unquote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from featledger.model.errors import FeatledgerError, UsageError
from featledger.model.secrets import mask
from featledger.model.text import printable
from featledger.snapshot.summary import take_snapshot_with_findings
from featledger.store.crash_log import explain
from featledger.store.page_token import is_token
from featledger.views import shapes
from featledger_web import actions, pages, pictures, webhook
from featledger_web.access import STATIC, WEBHOOK, refusal
from featledger_web.events import Streams
from featledger_web.site import FIRST_NUMBER, Site


def make_app(site: Site, streams: Streams) -> Starlette:
    static_files, acting = pages.static_files(), Lock()

    def page(request: Request) -> Response:
        return HTMLResponse(pages.shell(site.page(request.scope["path"])).encode(errors="replace"))

    async def events(request: Request) -> Response:
        path = unquote(request.query_params.get("view", "/"))
        site.require_page(path)
        if streams.is_full:
            raise HTTPException(503, "Too many pages are open. Close some.")
        return _EventStream(streams.stream(path, partial(is_token, request.state.token)))

    def static(request: Request) -> Response:
        if (found := static_files.get(request.path_params["name"])) is None:
            raise HTTPException(404, "There is no such file.")
        return Response(found[0], media_type=found[1])

    def picture(request: Request) -> Response:
        jpeg = pictures.as_jpeg(site.project(request.path_params["number"]), request.path_params["name"])
        return Response(jpeg, headers={"Cache-Control": "private, max-age=3600"}, media_type="image/jpeg")

    def status(request: Request) -> Response:
        project = site.project(request.path_params.get("number", FIRST_NUMBER))
        body = json.dumps(_masked(shapes.status(take_snapshot_with_findings(project))))
        return Response(body, media_type="application/json")

    def act(action: Callable[..., str], request: Request) -> Response:
        form = dict(parse_qsl(request.state.body.decode(errors="replace")))
        # Browsers send CRLF, and no program can be handed a NUL.
        form = {name: text.replace("\r\n", "\n").replace("\0", "") for name, text in form.items()}
        with acting:  # so that a double tap finds the first one done
            message = action(site, form, **request.path_params)
        site.follower(request.path_params["number"]).refresh()
        return JSONResponse({"message": printable(mask(message))})

    def wake(request: Request) -> Response:
        webhook.receive(site, request.state.body, request.headers.get("x-hub-signature-256", ""))
        return Response(status_code=204)

    project = "/p/{number:int}"
    routes = [
        *(Route(path, page) for path in ("/", project, project + "/item/{key:path}")),
        *(Route(path, status) for path in ("/api/status", project + "/api/status")),
        Route("/events", events),
        Route(STATIC + "{name}", static),
        Route(project + "/picture/{name:path}", picture),
        Route(project + "/answer", partial(act, actions.answer), methods=["POST"]),
        Route(project + "/job/{job:int}/{action}", partial(act, actions.steer), methods=["POST"]),
        Route(project + "/start", partial(act, actions.start), methods=["POST"]),
        Route(WEBHOOK, wake, methods=["POST"]),
    ]
    failures = (HTTPException, FeatledgerError, OSError, Exception)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(failures, _explain))


def _masked(value: object) -> object:
    if isinstance(value, dict):
        return {name: _masked(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_masked, value))
    return mask(value) if isinstance(value, str) else value


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(request, error.status_code, error.detail)
    status = 400 if isinstance(error, UsageError) else 409 if isinstance(error, FeatledgerError) else 500
    return refusal(request, status, printable(explain(error)))


class _EventStream(StreamingResponse):
    def __init__(self, events: AsyncGenerator[bytes, None]) -> None:
        super().__init__(events, headers={"X-Accel-Buffering": "no"}, media_type="text/event-stream")
        self._events = events

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Starlette listens for the reader's leaving under some versions of uvicorn only.
        async with aclosing(self._events), asyncio.TaskGroup() as tasks:
            sending = tasks.create_task(self.stream_response(send))
            await self.listen_for_disconnect(receive)  # it also returns once the response is complete
            sending.cancel()
