"""Hono: chained and mounted apps, and the route objects of its OpenAPI extension."""

from collections.abc import Iterable

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Find
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Foreign, Spot
from featledger.extract.languages.javascript.routers.origins import Call, Router
from featledger.extract.languages.javascript.routers.reader import VERBS, Routers
from featledger.extract.urls import join_paths


def find(codebase: Codebase) -> Iterable[Find]:
    return _Hono(codebase).routes()


class _Hono(Routers):
    packages = r"(?:npm:|jsr:@hono/)?hono(?:/tiny|/quick)?|@hono/zod-openapi"
    types = "Hono|OpenAPIHono"
    methods = (*VERBS, "on", "use", "route", "basePath", "openapi", "onError", "notFound", "doc")

    def __init__(self, codebase: Codebase) -> None:
        super().__init__(codebase)
        # A verb without a path takes the last one named on its app: by app, where that was, and the path.
        self._named: dict[tuple[Spot, str], tuple[int, str | None]] = {}

    def is_app(self, maker: Foreign) -> bool | None:
        return maker.name in ("Hono", "OpenAPIHono") or None

    def chained(self, call: Call) -> Router | None:
        path = self.values.string(call.given[0]) if call.given else None
        if call.method == "basePath":
            return None if path is None else Router(call.router.spot, join_paths(call.router.base, path))
        if call.method == "use":
            return call.router._replace(last_path=path or "*")
        if call.method in VERBS and (path is not None or not self._continues(call)):
            return call.router._replace(last_path=path)
        return call.router

    def read(self, call: Call) -> None:
        if not call.given:
            return
        first, *rest = call.given
        path = self.values.string(first)
        if call.method in VERBS:
            self._read_verb(call, path)
        elif call.method == "basePath" and path is None:
            self.unknown_path(call)
        elif call.method == "on" and rest:
            for method in self.values.strings(first):
                for each in self.paths(call, rest[0]):
                    self.add_route(call, method, each, rest[1:])
        elif call.method == "route":
            self.use(call, path, rest)
            if rest and not self.router(rest[0]) and not isinstance(self.values.of(rest[0]), Foreign):
                self.mounts_unknown(call)
        elif call.method == "use":
            self._name_path(call, path or "*")
            self.use(call, path or "", rest if path is not None else call.given)
        elif call.method == "openapi":
            self._read_described(call)

    def _read_verb(self, call: Call, path: str | None) -> None:
        chain = call.given[1:]
        if path is None and self._continues(call):
            chain, path = call.given, call.router.last_path
            if path is None and not self._follows_verb(call):
                _, path = self._named.get((call.router.spot, call.router.base), (0, "/"))
        else:
            self._name_path(call, path)
        if path is None:
            self.unknown_path(call)
        else:
            self.add_route(call, call.method, path, chain, self._description(chain))

    def _follows_verb(self, call: Call) -> bool:
        """Whether the call is chained to a verb, as in `app.get(unknown, a).post(b)`."""
        called = js.method_call(call.code.node)
        if not called or not (before := js.method_call(called[0])):
            return False
        return before[1].text() in VERBS and len(js.arguments(called[0])) > 1

    def _name_path(self, call: Call, path: str | None) -> None:
        app, end = (call.router.spot, call.router.base), call.code.spot[2]
        if app not in self._named or end >= self._named[app][0]:  # a chain is read from its last call
            self._named[app] = end, path

    def _description(self, chain: list[Code]) -> str:
        said = (
            self.values.string(self.values.member(code.at(options), key))
            for code in chain
            if js.dotted_name(code.node) == "describeRoute"
            for options in js.arguments(code.node)
            for key in ("summary", "description")
        )
        return next(filter(None, said), "")

    def _continues(self, call: Call) -> bool:
        """Whether a verb starts with a function, and so takes the path of the verb before it."""
        first = self.values.own(call.given[0]) if call.given else None
        return len(call.given) == 1 or (first is not None and first.node.kind() in js.FUNCTIONS)

    def _read_described(self, call: Call) -> None:
        values = self.values
        route = values.own(call.given[0])
        if route and js.callee(route.node) and (given := js.arguments(route.node)):
            route = values.own(route.at(given[0]))
        method, path, summary, description = (
            values.string(values.member(route, key)) for key in ("method", "path", "summary", "description")
        )
        if method and path is not None:
            chain = [*values.items(values.member(route, "middleware")), *call.given[1:2]]
            self.add_route(call, method, path, chain, summary or description or "")
        else:
            self.unknown_path(call)
