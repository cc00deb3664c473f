"""Reads the calls that put routes, middleware and other routers on a router."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Route
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Spot
from featledger.extract.languages.javascript.handlers import guard_name, read_handler
from featledger.extract.languages.javascript.routers.files import folder_mounts, named_files
from featledger.extract.languages.javascript.routers.layout import Guard, Mount, guard_names
from featledger.extract.languages.javascript.routers.origins import Call, Origins, Router
from featledger.extract.languages.javascript.routers.rounds import rounds
from featledger.extract.urls import join_paths
from featledger.source.nodes import field_text, line_of, parts

VERBS = ("get", "post", "put", "patch", "delete", "all")

_ROUTER_NAME = r"(?:[aA]pp|[rR]outer|[rR]outes?|[sS]erver|[aA]pi|v\d)"
_CHECKS_IDENTITY = re.compile(r"auth|jwt|login|logged", re.IGNORECASE)


class Routers(Origins):
    """Reads an app's routers. A framework says what makes a router and what each call on one does."""

    def __init__(self, codebase: Codebase) -> None:
        super().__init__(codebase)
        self._routes: list[tuple[Spot, Spot, Route]] = []
        self._homes: set[str | None] = set()  # the packages that import the framework
        self._strays: list[tuple[str, int]] = []  # routes on something that cannot be followed
        self._unplaced: list[tuple[Spot, str, int]] = []  # router, file and line

    def read(self, call: Call) -> None:
        raise NotImplementedError

    def routes(self) -> Iterator[Route]:
        imported = f"[\"'](?:{self.packages})[\"']"
        self._homes = set(map(self.layout.package, self.codebase.files(*js.SUFFIXES, mentioning=imported)))
        if not self._homes:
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
                path=(path := join_paths(prefix, route.path)),
                guards=guard_names((*above, *self.layout.before(router, at, prefix)), path, route.guards),
            )
            for router, at, route in self._routes
            for prefix, above in self.layout.places(router)
        )
        distinct = {(route.file, route.line, route.method, route.path): route for route in found}
        yield from (distinct[key] for key in sorted(distinct))
        self._report_unplaced()

    def unknown_path(self, call: Call) -> None:
        """Notes a call that makes routes under a path that cannot be known."""
        named = js.callee(call.code.node)
        line = line_of((named and named.field("property")) or call.code.node)
        self._unplaced.append((call.router.spot, call.code.file, line))

    def paths(self, call: Call, code: Code) -> list[str]:
        """The known paths of one or an array; the others are noted."""
        paths = [self.values.string(item) for item in self.values.items(code)]
        if None in paths:
            self.unknown_path(call)
        return [path for path in paths if path is not None]

    def _report_unplaced(self) -> None:
        places = self.layout.places
        lost = ((router, route.file, route.line) for router, _, route in self._routes if not places(router))
        unplaced = [
            (file, line)
            for router, file, line in (*self._unplaced, *lost)
            if router in self.certain or router in self.layout.mounts or places(router)
        ]
        # In a project with two frameworks, one's routes are strays to the other.
        unplaced += [(file, line) for file, line in self._strays if self.layout.package(file) in self._homes]
        self.codebase.report_unplaced(unplaced)

    def add_route(self, call: Call, method: str, path: str, chain: list[Code], doc: str = "") -> None:
        """Records a route. `chain` is the middleware and then the handler."""
        target = js.callee(call.code.node)
        owner, verb = (target.field("object"), target.field("property") or target) if target else (None, None)
        if not owner or not verb or not (chain := self._flat(chain)):
            return
        handler = read_handler(self.values, chain[-1])
        # In a chain a comment stands before the dot; otherwise it stands before the statement.
        above = verb.prev() if js.callee(js.unwrap(owner)) else call.code.node
        route = Route(
            file=call.code.file,
            line=line_of(verb),
            method="ANY" if method.lower() == "all" else method.upper(),
            path=join_paths(call.router.base, path),
            handler=handler.name,
            doc=doc or handler.doc or js.doc_comment(above or call.code.node),
            guards=tuple(filter(None, map(guard_name, chain[:-1]))),
            uses=handler.uses,
        )
        self._routes.append((call.router.spot, call.code.spot, route))
        if re.search(r"(?:\bapp|[rR]outer|[rR]outes)$", owner.text()) and path.startswith("/"):
            self.certain.add(call.router.spot)

    def use(self, call: Call, path: str | None, chain: list[Code]) -> None:
        """Mounts the routers of `chain`, and puts the rest before what comes later under `path`."""
        path = None if path is None else join_paths(call.router.base, path)
        names: list[str] = []
        mounted = False
        for code in self._flat(chain):
            mount = Mount(call.router.spot, path, tuple(names), call.code.spot)
            if child := self.router(code):
                self.layout.mounts[child.spot].append(mount)
                mounted = True
                if path is None:
                    self.unknown_path(call)
            elif self._is_field_of_parameter(code):
                field = self.layout.package(code.file), field_text(code.node, "property")
                self.layout.field_mounts[field].append(mount)
            elif (name := guard_name(code)) and (_CHECKS_IDENTITY.search(name) or self._is_own(code)):
                names.append(name)
        if not mounted and chain:
            self._mount_by_file(call, path, chain[-1], names)
        if not mounted and path is not None:
            self.layout.guards[call.router.spot] += [Guard(path, name, call.code.spot) for name in names]

    def _mount_by_file(self, call: Call, path: str | None, last: Code, names: list[str]) -> None:
        guards = tuple(name for name in names if name != guard_name(last))
        written = call.given[0] if call.given[1:] else None
        paths = folder_mounts(self.codebase, self.values, call.code, written)
        paths = {file: join_paths(call.router.base, below) for file, below in paths.items()}
        for file in paths or set(named_files(self.values, last)):
            mount = Mount(call.router.spot, paths.get(file, path), guards, call.code.spot)
            self.layout.file_mounts[file].append(mount)

    def mounts_unknown(self, call: Call) -> None:
        """Notes a mount of something unknown, which may be any free-standing app of the package."""
        self.layout.mounting_unknown[self.layout.package(call.code.file)].add(call.router.spot)

    def _is_field_of_parameter(self, code: Code) -> bool:
        """Whether it is a parameter's field, as in `controllers.forEach(each => app.use(each.router))`."""
        owner = code.node.field("object")
        value = self.values.own(code.at(owner)) if owner else None
        return value is not None and js.is_parameter(value.node) and code.node.text().endswith("outer")

    def _is_own(self, code: Code) -> bool:
        """Whether middleware is the project's own. That of packages says nothing about who may enter."""
        return self.values.own(code.at(js.callee(code.node) or code.node)) is not None

    def _flat(self, chain: list[Code]) -> list[Code]:
        spread = (
            code.at(parts(code.node)[0]) if code.node.kind() == "spread_element" else code for code in chain
        )
        return [item for code in spread for item in self.values.items(code)]

    def _visit(self, code: Code) -> None:
        called = js.method_call(code.node)
        target = js.callee(code.node)
        owner = target.field("object") if target and target.kind() == "subscript_expression" else None
        if target and owner and (router := self.router(code.at(owner))):  # app[method](path, handler)
            self._read_computed(code, router, code.at(target.field("index") or target))
        elif called and called[1].text() in self.methods and (router := self.router(code.at(called[0]))):
            for _ in rounds(self.values, code, router.spot):
                this_time = self.router(code.at(called[0])) if self.values.standing else None
                self.read(Call(code, this_time or router, called[1].text()))
        else:
            if called and called[1].text() in (*VERBS, "route") and self._looks_like_route(code, called[0]):
                self._strays.append((code.file, line_of(called[1])))
            self._hand_over(code)

    def _read_computed(self, code: Code, router: Router, index: Code) -> None:
        for _ in rounds(self.values, code, router.spot):
            method = self.values.string(index)
            call = Call(code, router, method or "")
            if method in self.methods:
                self.read(call)
            elif method is None and call.given[1:]:
                self.unknown_path(call)

    def _looks_like_route(self, call: Code, owner: SgNode) -> bool:
        """Whether the call declares a route, unlike a client's request, whose last argument is data."""
        given = js.arguments(call.node)
        if len(given) < 2 or not (self.values.string(call.at(given[0])) or "").startswith("/"):
            return False
        if re.search(r"(?:\bapp|[rR]outer)$", owner.text()):
            return True
        return given[-1].kind() in js.FUNCTIONS and bool(
            re.match(r"(?:async\s*)?(?:function\s*)?\(_?req", given[-1].text())
        )

    def _hand_over(self, call: Code) -> None:
        """Links a function's parameter to the router that it is handed, as in `addRoutes(app)`."""
        for position, given in enumerate(js.arguments(call.node)):
            is_name = given.kind() in ("identifier", "member_expression")
            if not (is_name and re.search(f"{_ROUTER_NAME}$", given.text())):
                continue
            if (router := self.router(call.at(given))) and (
                parameter := self.values.parameter(call, position)
            ):
                self.layout.mounts[parameter.spot].append(Mount(router.spot, router.base, (), call.spot))
