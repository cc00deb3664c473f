"""What a NestJS app sets up away from its controllers: prefixes, versions and guards."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Spot
from featledger.extract.languages.javascript.values import Values
from featledger.extract.urls import join_paths
from featledger.source.nodes import field_text, parts

_CALLS = "setGlobalPrefix|enableVersioning|useGlobalGuards|forRoutes"
_MAX_NESTING = 8


class Pattern(NamedTuple):
    """Routes as `exclude` and `forRoutes` name them."""

    method: str
    path: str

    def covers(self, method: str, path: str) -> bool:
        start, *wildcard = re.split(r"[*({]", self.path)
        return self.method in ("ALL", method) and (path.startswith(start) if wildcard else path == start)


@dataclass(slots=True)
class App:
    prefix: str | None = ""  # None where it cannot be known
    unprefixed: list[Pattern] = field(default_factory=list)
    version_mark: str | None = None  # None where versions are not in the path
    versions: list[str | None] = field(default_factory=list)
    guards: list[str] = field(default_factory=list)
    middleware: list[tuple[Pattern | Spot, str]] = field(default_factory=list)

    def middleware_before(self, method: str, path: str, controller: Spot) -> list[str]:
        return [
            name
            for target, name in self.middleware
            if (target.covers(method, path) if isinstance(target, Pattern) else target == controller)
        ]


def decorators(node: SgNode) -> dict[str, list[SgNode]]:
    """The decorators of a class or a method, as calls by name."""
    found = [part for part in parts(node) if part.kind() == "decorator"]
    while (before := node.prev()) and before.kind() in ("decorator", "comment", "export", "default"):
        node = before
        found[:0] = [node] if node.kind() == "decorator" else []
    by_name = defaultdict(list)
    for decorator in found:
        call = parts(decorator)[0]
        by_name[js.dotted_name(call).rpartition(".")[2]].append(call)
    return dict(by_name)


class Setup:
    def __init__(self, codebase: Codebase, values: Values) -> None:
        self._codebase = codebase
        self._values = values
        self._apps: dict[str, App] = defaultdict(App)
        self.module_paths: dict[Spot, str | None] = {}  # by controller
        for source in codebase.parsed(
            *js.SUFFIXES, mentioning=rf"\.(?:{_CALLS})\(|APP_GUARD|RouterModule\.register"
        ):
            app = self.app_of(source.name)
            for node in source.nodes("call_expression"):
                self._read(app, Code(source.name, node))
            for provider in map(js.properties, source.nodes("object")):
                if "provide" in provider and provider["provide"].text() == "APP_GUARD":
                    app.guards += [
                        provider[key].text() for key in ("useClass", "useExisting") if key in provider
                    ]

    def app_of(self, file: str) -> App:
        home = self._codebase.sources.nearest(file, "package.json", "tsconfig.app.json")
        return self._apps[home or ""]

    def versions(self, code: Code) -> list[str | None]:
        """The API versions that the code names. An empty one is neutral; None cannot be known."""
        return [
            "" if item.node.text().endswith("VERSION_NEUTRAL") else self._values.string(item)
            for item in self._values.items(code)
        ]

    def _read(self, app: App, call: Code) -> None:
        called = js.method_call(call.node)
        if called is None:
            return
        method, given = called[1].text(), call.arguments
        if method == "setGlobalPrefix" and given:
            app.prefix = self._setting(given[0])
            if app.prefix is None:
                self._codebase.unparsed[call.file] = "the global prefix is only known when the app runs"
            excluded = self._values.member(self._values.of(given[-1]), "exclude")
            app.unprefixed = self._patterns(self._values.items(excluded))
        elif method == "enableVersioning":
            options = self._values.own(given[0]) if given else None
            said = js.properties(options.node if options else None)
            if "type" not in said or said["type"].text().endswith("URI"):
                mark = self._values.string(self._values.member(options, "prefix"))
                app.version_mark = (
                    "" if "prefix" in said and said["prefix"].text() == "false" else mark or "v"
                )
            if options and "defaultVersion" in said:
                app.versions = self.versions(options.at(said["defaultVersion"]))
        elif method == "useGlobalGuards":
            app.guards += [js.dotted_name(guard.node) for guard in given]
        elif (
            method == "forRoutes" and (applied := js.method_call(called[0])) and applied[1].text() == "apply"
        ):
            classes = (value.spot for value in map(self._values.own, given) if value)
            targets: list[Pattern | Spot] = [*self._patterns(given), *classes]
            names = [js.dotted_name(each) for each in js.arguments(called[0])]
            app.middleware += [(target, name) for target in targets for name in names]
        elif method == "register" and called[0].text() == "RouterModule" and given:
            self._register(given[0], "", 0)

    def _setting(self, code: Code) -> str | None:
        """A string, or the default that the project's configuration gives to `config.get("app.prefix")`."""
        values = self._values
        if (text := values.string(code)) is not None:
            return text
        call = values.own(code)
        given = js.arguments(call.node) if call else []
        if not call or not given or not (key := js.string_value(given[0])):
            return None
        key = key.rpartition(".")[2]
        defaults = {
            values.string(Code(source.name, value))
            for source in self._codebase.parsed(*js.SUFFIXES, mentioning=rf"\b{re.escape(key)}\s*:")
            if "config" in source.name.lower() and self.app_of(source.name) is self.app_of(code.file)
            for pair in source.nodes("pair")
            if field_text(pair, "key") == key and (value := pair.field("value"))
        } - {None}
        return (
            defaults.pop() if len(defaults) == 1 else values.string(call.at(given[-1])) if given[1:] else None
        )

    def _patterns(self, given: list[Code]) -> list[Pattern]:
        patterns = []
        for code in given:
            method = js.properties(code.node).get("method")
            path = self._values.string(self._values.member(code, "path") or code)
            if path is not None:
                patterns.append(
                    Pattern(field_text(method, "property") if method else "ALL", join_paths(path))
                )
        return patterns

    def _register(self, routes: Code, above: str | None, depth: int) -> None:
        values = self._values
        for route in filter(None, map(values.own, values.items(routes))):
            module, path = route, above
            if route.node.kind() == "object":
                own = values.string(values.member(route, "path"))
                path = None if above is None or own is None else posixpath.join(above, own.strip("/"))
                if isinstance(children := values.member(route, "children"), Code) and depth < _MAX_NESTING:
                    self._register(children, path, depth + 1)
                if not isinstance(named := values.member(route, "module"), Code):
                    continue
                module = named
            for options in (
                each for call in decorators(module.node).get("Module", ()) for each in js.arguments(call)
            ):
                listed = values.items(values.member(module.at(options), "controllers"))
                self.module_paths.update({each.spot: path for each in map(values.own, listed) if each})
