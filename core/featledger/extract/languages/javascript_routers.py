"""Routers that are built by calls and mounted on each other, as in Express and Hono."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ast_grep_py import SgNode

from featledger.curate.source import field_text
from featledger.extract.codebase import Codebase
from featledger.extract.finds import Route
from featledger.extract.languages import javascript as js
from featledger.extract.languages.javascript_handlers import guard_name, read_handler
from featledger.extract.languages.javascript_mounts import Guard, Layout, Mount, guard_names
from featledger.extract.languages.javascript_rounds import rounds
from featledger.extract.languages.javascript_values import UNPACKED, Code, Foreign, Spot, Values

VERBS = ("get", "post", "put", "patch", "delete", "all")

_ROUTER_NAME = r"(?:[aA]pp|[rR]outer|[rR]outes?|[sS]erver|[aA]pi|v\d)"
_CHECKS_IDENTITY = re.compile(r"auth|jwt|login|logged", re.IGNORECASE)
_MAX_CALLS = 8  # factories within factories


class Router(NamedTuple):
    spot: Spot
    base: str = ""
    last_path: str | None = None  # for a chained call that names none


@dataclass(frozen=True, slots=True)
class Call:
    """`router.method(*given)`."""

    code: Code
    router: Router
    method: str
    given: list[Code]


class Routers:
    """A framework says what makes a router and what each call on one does."""

    packages: str  # a regex for the names that it is imported by
    types: str  # a regex for the type of a parameter that holds a router
    methods: tuple[str, ...]

    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self.values = Values(codebase)
        self._layout = Layout(codebase)
        self._routes: list[tuple[Spot, Spot, Route]] = []
        self._certain: set[Spot] = set()  # routers, as against parameters that may hold anything
        self._unplaced: list[tuple[Spot, str, int]] = []  # router, file and line

    def is_app(self, maker: Foreign) -> bool | None:
        """Whether what this makes answers without being mounted; None if it makes no router."""
        raise NotImplementedError

    def chained(self, call: Call) -> Router | None:
        """What a call on a router returns."""
        raise NotImplementedError

    def read(self, call: Call) -> None:
        raise NotImplementedError

    def routes(self) -> Iterator[Route]:
        imported = f"[\"'](?:{self.packages})[\"']"
        if not any(self.codebase.files(*js.SUFFIXES, mentioning=imported)):
            return
        methods = "|".join(self.methods)
        calling = (
            rf"{imported}|\.(?:{methods})\(\s*\[?[\"'`](?:/|GET|P[OUA]|DELETE)|\.openapi\(|\(app[,)]"
            rf"|{_ROUTER_NAME}(?:\(\))?\s*\.(?:{methods})\("
        )
        for source in self.codebase.parsed(*js.SUFFIXES, mentioning=calling):
            for node in source.nodes("call_expression", "new_expression"):
                self._visit(Code(source.name, node))
        found = (
            replace(
                route,
                path=(path := js.join_paths(prefix, route.path)),
                guards=guard_names((*above, *self._layout.before(router, at, prefix)), path, route.guards),
            )
            for router, at, route in self._routes
            for prefix, above in self._layout.places(router)
        )
        distinct = {(route.file, route.line, route.method, route.path): route for route in found}
        yield from (distinct[key] for key in sorted(distinct))
        self._report_unplaced()

    def unknown_path(self, call: Call) -> None:
        """Notes a call that makes routes under a path that cannot be known."""
        named = js.callee(call.code.node)
        line = js.line_of((named and named.field("property")) or call.code.node)
        self._unplaced.append((call.router.spot, call.code.file, line))

    def paths(self, call: Call, code: Code) -> list[str]:
        """The known paths of one or an array; the others are noted."""
        paths = [self.values.string(item) for item in self.values.items(code)]
        if None in paths:
            self.unknown_path(call)
        return [path for path in paths if path is not None]

    def _report_unplaced(self) -> None:
        places = self._layout.places
        lost = ((router, route.file, route.line) for router, _, route in self._routes if not places(router))
        self.codebase.report_unplaced(
            (
                (file, line)
                for router, file, line in (*self._unplaced, *lost)
                if router in self._certain or router in self._layout.mounts or places(router)
            ),
        )

    def router(self, code: Code, depth: int = 0) -> Router | None:
        links: list[tuple[Code, str]] = []
        value, seen = self.values.own(code), set()
        while value and (called := js.method_call(value.node)) and called[1].text() in self.methods:
            if value.spot in seen:
                return None
            seen.add(value.spot)
            links.append((value, called[1].text()))
            value = self.values.own(value.at(called[0]))
        router = self._origin(value, depth) if value and depth < _MAX_CALLS else None
        for link, method in reversed(links):
            router = router and self.chained(_call(link, router, method))
        return router

    def add_route(self, call: Call, method: str, path: str, chain: list[Code], doc: str = "") -> None:
        """`chain` is the middleware and then the handler."""
        target = js.callee(call.code.node)
        owner, verb = (target.field("object"), target.field("property") or target) if target else (None, None)
        if not owner or not verb or not (chain := self._flat(chain)):
            return
        handler = read_handler(self.values, chain[-1])
        # In a chain a comment stands before the dot; otherwise it stands before the statement.
        above = verb.prev() if js.callee(js.unwrap(owner)) else call.code.node
        route = Route(
            file=call.code.file,
            line=js.line_of(verb),
            method="ANY" if method.lower() == "all" else method.upper(),
            path=js.join_paths(call.router.base, path),
            handler=handler.name,
            doc=doc or handler.doc or js.doc_comment(above or call.code.node),
            guards=tuple(filter(None, map(guard_name, chain[:-1]))),
            uses=handler.uses,
        )
        self._routes.append((call.router.spot, call.code.spot, route))
        if re.fullmatch(r"(?:this\.)?(?:app|router)", owner.text()) and path.startswith("/"):
            self._certain.add(call.router.spot)

    def use(self, call: Call, path: str | None, chain: list[Code]) -> None:
        """Mounts the routers of `chain`, and puts the rest before what comes later under `path`."""
        path = None if path is None else js.join_paths(call.router.base, path)
        names: list[str] = []
        mounted = False
        for code in self._flat(chain):
            if child := self.router(code):
                self._layout.mounts[child.spot].append(
                    Mount(call.router.spot, path, tuple(names), call.code.spot)
                )
                mounted = True
                if path is None:
                    self.unknown_path(call)
            elif self._is_field_of_parameter(code):
                mount = Mount(call.router.spot, path, tuple(names), call.code.spot)
                self._layout.field_mounts[
                    self._layout.package(code.file), field_text(code.node, "property")
                ].append(mount)
            elif (name := guard_name(code)) and (_CHECKS_IDENTITY.search(name) or self._is_own(code)):
                names.append(name)
        if not mounted and path is not None:
            self._layout.guards[call.router.spot] += [Guard(path, name, call.code.spot) for name in names]

    def mounts_unknown(self, call: Call) -> None:
        """Any other app of the package that looks free-standing may be the one mounted here."""
        self._layout.mounting_unknown[self._layout.package(call.code.file)].add(call.router.spot)

    def _is_field_of_parameter(self, code: Code) -> bool:
        """As in `controllers.forEach(each => app.use(each.router))`, where the list is handed in."""
        owner = code.node.field("object")
        value = self.values.own(code.at(owner)) if owner else None
        return value is not None and js.is_parameter(value.node) and code.node.text().endswith("outer")

    def _is_own(self, code: Code) -> bool:
        """Body parsers, loggers and the like come from packages, and say nothing about who may enter."""
        return self.values.own(code.at(js.callee(code.node) or code.node)) is not None

    def _flat(self, chain: list[Code]) -> list[Code]:
        spread = (
            code.at(js.parts(code.node)[0]) if code.node.kind() == "spread_element" else code
            for code in chain
        )
        return [item for code in spread for item in self.values.items(code)]

    def _visit(self, code: Code) -> None:
        called = js.method_call(code.node)
        target = js.callee(code.node)
        owner = target.field("object") if target and target.kind() == "subscript_expression" else None
        if target and owner and (router := self.router(code.at(owner))):  # app[method](path, handler)
            for _ in rounds(self.values, code, router.spot):
                method = self.values.string(code.at(target.field("index") or target))
                call = _call(code, router, method or "")
                if method in self.methods:
                    self.read(call)
                elif method is None and call.given[1:]:
                    self.unknown_path(call)
            return
        if called and called[1].text() in self.methods and (router := self.router(code.at(called[0]))):
            for _ in rounds(self.values, code, router.spot):
                this_time = self.router(code.at(called[0])) if self.values.standing else None
                self.read(_call(code, this_time or router, called[1].text()))
            return
        for position, given in enumerate(js.arguments(code.node)):
            named = given.kind() in ("identifier", "member_expression")
            if (
                named
                and re.search(f"{_ROUTER_NAME}$", given.text())
                and (router := self.router(code.at(given)))
            ):
                self._hand_over(code, position, router)

    def _hand_over(self, call: Code, position: int, router: Router) -> None:
        """In `addRoutes(app)` the function's parameter is the router."""
        if parameter := self.values.parameter(call, position):
            self._layout.mounts[parameter.spot].append(Mount(router.spot, router.base, (), call.spot))

    def _origin(self, code: Code, depth: int) -> Router | None:
        called = js.callee(code.node)
        if called is None:
            return self._parameter(code)
        maker = self.values.of(code.at(called))
        if isinstance(maker, Foreign):
            is_app = self.is_app(maker) if re.fullmatch(self.packages, maker.package) else None
            if is_app:
                self._layout.apps.add(code.spot)
            elif is_app is False and (holder := code.node.parent()) and (name := _field_name(holder)):
                self._layout.fields[code.spot] = self._layout.package(code.file), name
            if is_app is None:
                return None
            self._certain.add(code.spot)
            return Router(code.spot)
        returned = self.values.returned(code)
        inner = self.router(returned, depth + 1) if returned else None
        if inner is None:
            return None
        if code.spot not in self._layout.made_by:
            if inner.spot in self._certain:
                self._certain.add(code.spot)
            # Each call of a factory gives a router of its own, which holds what the factory put on it.
            self._layout.made_by[code.spot] = inner.spot
            self._layout.mounts[inner.spot].append(Mount(code.spot, "", (), code.spot))
        if inner.spot in self._layout.apps:
            self._layout.apps.add(code.spot)
        return Router(code.spot, inner.base)

    def _parameter(self, code: Code) -> Router | None:
        """It answers only where some call is seen to hand it a router, or its type is an app's."""
        if code.node.kind() == UNPACKED:
            name, typed = code.node.text(), field_text(code.node.ancestors()[1], "type")
        elif js.is_parameter(code.node):
            name, typed = "", field_text(code.node, "type")
        else:
            return None
        if re.search(rf"(?:^|[\s{{;,]{re.escape(name)}):\s*(?:{self.types})\b", typed):
            self._layout.apps.add(code.spot)
        return Router(code.spot)


def _call(code: Code, router: Router, method: str) -> Call:
    return Call(code, router, method, [code.at(given) for given in js.arguments(code.node)])


def _field_name(holder: SgNode) -> str:
    if str(holder.kind()).endswith("field_definition"):
        return field_text(holder, "name") or field_text(holder, "property")
    return field_text(holder, "left").partition("this.")[2]
