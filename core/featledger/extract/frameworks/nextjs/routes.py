"""Next.js: pages and handlers of both routers, metadata routes, and server actions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from posixpath import join

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Action, Entrance, Page, Route
from featledger.extract.frameworks.nextjs.apps import App, next_apps
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code
from featledger.extract.languages.javascript.file_routes import EntranceFields, groups_in, read_entrance
from featledger.extract.languages.javascript.scopes import WHOLE, Binding, exported
from featledger.extract.languages.javascript.values import Values
from featledger.extract.urls import join_paths
from featledger.source.nodes import field_text, parts
from featledger.source.paths import folders_above
from featledger.source.trees import Source

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_METADATA = {"sitemap": "sitemap.xml", "robots": "robots.txt", "manifest": "manifest.webmanifest"}
_SPECIAL_PAGES = ("_app", "_document", "_error", "_middleware", "404", "500")
_NOT_SERVED = re.compile(r"\.(?:d|test|spec|stories)\.\w+$|/__tests__/")
_NOT_A_ROUTE = re.compile(r"_|\(\.+\)")  # a private folder, or one that intercepts another's path


def find(codebase: Codebase) -> Iterator[Entrance]:
    reader = _Reader(codebase)
    apps = list(next_apps(codebase, reader.values))
    routers: dict[str, App] = {}
    if not apps:
        return
    folders = {folder for name in codebase.names for folder in folders_above(name)}
    for app in apps:
        # Next ignores src/app where there is an app folder beside it, and likewise src/pages.
        for kind in ("app", "pages"):
            routers[join(app.home, kind if join(app.home, kind) in folders else f"src/{kind}")] = app
    slots: dict[tuple[str, str], Page] = {}
    paths = set()
    # Every file, since app/api/test and app/vendor are served like any other folder.
    for name in codebase.sources:
        router = next((folder for folder in folders_above(name) if folder in routers), None)
        for found in reader.routed(routers[router], router, name) if router else ():
            key = router or "", found.path
            if isinstance(found, Page) and "/@" in name:
                slots.setdefault(key, found)
            else:
                paths.add(key)
                yield found
    yield from (page for key, page in slots.items() if key not in paths)
    for source in codebase.parsed(*js.SUFFIXES, mentioning="[\"']use server[\"']"):
        yield from reader.actions(source)


class _Reader:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.values = Values(codebase)
        self._layout_guards = cache(self._read_layout)

    def routed(self, app: App, router: str, name: str) -> Iterator[Page | Route]:
        ending = max((each for each in app.endings if name.endswith(each)), key=len, default="")
        if not ending or _NOT_SERVED.search(name):
            return
        *folders, stem = name[len(router) + 1 : -len(ending)].split("/")
        if router.endswith("pages"):
            segments, groups = folders if stem == "index" else [*folders, stem], []
            finds = self._in_pages(name, segments) if stem not in _SPECIAL_PAGES or folders else ()
        elif stem in ("page", "route", *_METADATA) and not any(map(_NOT_A_ROUTE.match, folders)):
            groups = groups_in(folders)
            segments = [each.replace("%5F", "_") for each in folders if not each.startswith(("(", "@"))]
            finds = self._in_app(name, stem, segments)
            if stem == "page":
                above = [folder for folder in folders_above(name) if len(folder) >= len(router)]
                groups += [guard for folder in reversed(above) for guard in self._layout_guards(folder)]
        else:
            return
        for found in finds:
            guards = tuple(dict.fromkeys((*app.guards(found.path), *groups, *found.guards)))
            yield replace(found, path=join_paths(app.base_path, found.path), guards=guards)

    def actions(self, source: Source) -> Iterator[Action]:
        if _is_on_server(source.tree):
            for name, bound in exported(source.tree)[0].items():
                if not bound.imported and not re.match("type_|interface_", bound.node.kind()):
                    yield Action(**self._entrance(source.name, bound, name))
            return
        for function in source.nodes(*js.FUNCTIONS):
            owner = function if function.field("name") else function.parent()
            name = field_text(owner, "name") if owner else ""
            if name and _is_on_server(function.field("body")):
                yield Action(**self._entrance(source.name, Binding(function), name))

    def _in_app(self, name: str, stem: str, segments: list[str]) -> Iterator[Page | Route]:
        path = join_paths(*segments)
        if stem == "route":
            exports = self._exports(name)
            for method in filter(exports.__contains__, _METHODS):
                yield Route(method=method, path=path, **self._entrance(name, exports[method], method))
        elif seen := self._default(name):
            if stem == "page":
                yield Page(path=path, **seen)
            elif stem == "sitemap" or not segments:
                yield Route(method="GET", path=join_paths(path, _METADATA[stem]), **seen)

    def _in_pages(self, name: str, segments: list[str]) -> Iterator[Page | Route]:
        if (seen := self._default(name)) is None:
            return
        path, exports = join_paths(*segments), self._exports(name)
        if segments[:1] == ["api"]:
            for method in _methods_tested(self._codebase.parse(name)) or ["ANY"]:
                yield Route(method=method, path=path, **seen)
            return
        for loader in filter(exports.__contains__, ("getServerSideProps", "getStaticProps")):
            loads = self._entrance(name, exports[loader], loader)
            seen["guards"] += loads["guards"]
            seen["uses"] += loads["uses"]
        if path.endswith((".xml", ".txt", ".json", ".rss")):
            yield Route(method="GET", path=path, **seen)
        else:
            yield Page(path=path, **seen)

    def _exports(self, name: str) -> dict[str, Binding]:
        source = self._codebase.parse(name)
        return exported(source.tree)[0] if source else {}

    def _default(self, name: str) -> EntranceFields | None:
        if name.endswith((".md", ".mdx")):
            return EntranceFields(file=name, line=1, handler="", doc="", guards=(), uses=())
        exports = self._exports(name)
        bound = exports.get("default") or exports.get(WHOLE)
        return self._entrance(name, bound, "default") if bound else None

    def _entrance(self, file: str, bound: Binding, name: str) -> EntranceFields:
        here = Code(file, bound.node)
        if bound.imported:
            source = self._codebase.parse(file)
            target = self.values.member(Code(file, source.tree), name) if source else None
        else:
            target = self.values.own(here)
        seen = read_entrance(self.values, here, target if isinstance(target, Code) else here)
        if name != "default":
            seen["handler"] = name
        return seen

    def _read_layout(self, folder: str) -> tuple[str, ...]:
        layouts = (self._default(f"{folder}/layout{ending}") for ending in (".tsx", ".jsx", ".js"))
        return next((layout["guards"] for layout in layouts if layout), ())


def _is_on_server(block: SgNode | None) -> bool:
    """Whether a file or a function's body opens with the directive."""
    for statement in parts(block):
        inner = parts(statement) if statement.kind() == "expression_statement" else []
        directive = js.string_value(inner[0]) if inner else None
        if directive in (None, "use server"):
            return directive is not None
    return False


def _methods_tested(source: Source | None) -> list[str]:
    """The HTTP methods that a handler compares the request's method with."""
    tested = set()
    for node in source.nodes("binary_expression", "switch_statement") if source else ():
        if field_text(node, "value").endswith("method)"):
            tested |= {js.string_value(case.field("value")) for case in parts(node.field("body"))}
        elif field_text(node, "left").endswith("method"):
            tested.add(js.string_value(node.field("right")))
    return [method for method in _METHODS if method in tested]
