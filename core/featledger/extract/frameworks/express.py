"""Express: the routes of each app, and of the routers mounted on it."""

import re
from collections.abc import Iterable

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Find
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Foreign
from featledger.extract.languages.javascript.routers.origins import Call, Router
from featledger.extract.languages.javascript.routers.reader import VERBS, Routers
from featledger.extract.languages.javascript.strings import ENVIRONMENT

_ANY_PATH = re.compile(r"\{?/?\{?\*\w*\}?$")  # as versions 4 and 5 spell it


def find(codebase: Codebase) -> Iterable[Find]:
    return _Express(codebase).routes()


class _Express(Routers):
    packages = "express|express-promise-router"
    types = r"(?:express\.)?(?:Express|Application)"
    app_name = "app"
    methods = (*VERBS, "ws", "use", "route", "set", "disable", "enable")

    def is_app(self, maker: Foreign) -> bool | None:
        if maker.name not in ("", "default", "Router"):
            return None
        return maker.package == "express" and maker.name != "Router"

    def chained(self, call: Call) -> Router | None:
        if call.method == "route":
            path = self.values.string(call.given[0]) if call.given else None
            return None if path is None else call.router._replace(last_path=path)
        reads_setting = call.method == "get" and len(call.given) == 1 and call.router.last_path is None
        return None if reads_setting else call.router

    def read(self, call: Call) -> None:
        if not call.given:
            return
        first, *rest = call.given
        if call.router.last_path is not None:
            if call.method == "all":  # on one path it is there to run before the verbs
                self.use(call, call.router.last_path, call.given)
            elif call.method in VERBS:
                self.add_route(call, call.method, call.router.last_path, call.given)
        elif call.method == "route":
            if self.values.string(first) is None:
                self.unknown_path(call)
        elif call.method in (*VERBS, "ws") and rest:  # a WebSocket opens with a GET
            for path in self.paths(call, first):
                if (
                    call.method == "all"
                    and (rest_of_path := _ANY_PATH.search(path))
                    and self._passes_on(rest[-1])
                ):
                    self.use(call, path[: rest_of_path.start()], rest)
                else:
                    self.add_route(call, "get" if call.method == "ws" else call.method, path, rest)
        elif call.method == "use":
            if paths := self.values.strings(first):
                for path in paths:
                    self.use(call, path, rest)
            else:
                self.use(call, "" if not rest or self._is_middleware(first) else None, call.given)

    def _passes_on(self, handler: Code) -> bool:
        """Whether it calls `next()` with no error, so that a later route answers."""
        function = self.values.own(handler)
        return function is not None and "next()" in function.node.text()

    def _is_middleware(self, code: Code) -> bool:
        """Whether an argument is middleware, and not an unknown path such as one from the environment."""
        value = self.values.of(self.values.items(code)[0]) if self.values.items(code) else None
        if isinstance(value, Code) and value.node.kind() == "program":
            value = self.values.own(code)
        if not isinstance(value, Code):
            return value is not None and not value.package.startswith((".", "config", ENVIRONMENT))
        if value.node.kind() == "call_expression" and (returned := self.values.returned(value)):
            made = self.values.own(returned)  # a function of the project's may as well make a path
            if made is None or made.node.kind() not in (*js.FUNCTIONS, "call_expression", "array"):
                return False
        reads_setting = (called := js.method_call(value.node)) and called[1].text() in ("get", "join")
        return value.node.kind() in (*js.FUNCTIONS, "call_expression") and not reads_setting
