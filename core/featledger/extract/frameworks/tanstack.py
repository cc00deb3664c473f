"""TanStack Router and Start: file routes, their server handlers, and server functions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Action, Entrance, Page, Route
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code
from featledger.extract.languages.javascript.file_routes import checks_in, groups_in, read_entrance
from featledger.extract.languages.javascript.values import Values
from featledger.extract.urls import join_paths
from featledger.source.nodes import field_text, line_of

_MAKERS = ("createFileRoute", "createLazyFileRoute")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "ANY")
_LEFT_OUT = re.compile(r"/-[^/]*(?:/|$)")  # a file or folder with a leading dash

Key = tuple[str | None, str]  # an app's folder, and a route's id in it


def find(codebase: Codebase) -> Iterator[Entrance]:
    values = Values(codebase)
    finds: list[tuple[Key, Page | Route]] = []
    guards: dict[Key, list[str]] = defaultdict(list)
    for source in codebase.parsed(*js.SUFFIXES, mentioning=r"create(?:(?:Lazy)?FileRoute|ServerFn)\b"):
        home = codebase.sources.nearest(source.name, "package.json")
        for node in source.nodes("call_expression"):
            call, maker = Code(source.name, node), js.callee(node)
            if maker is None:
                continue
            if maker.text().startswith("createServerFn") and field_text(maker, "property") == "handler":
                yield from _server_function(values, call)
            elif (route_id := _route_id(maker)) and not _LEFT_OUT.search(source.name):
                options = values.properties(next(iter(call.arguments), None))
                guards[home, route_id] += _guards(values, options)
                finds += [((home, route_id), each) for each in _offered(values, call, route_id, options)]
    yield from _nested(finds, guards)


def _route_id(maker: SgNode) -> str | None:
    """The "/posts" of `createFileRoute("/posts")`."""
    if field_text(maker, "function") not in _MAKERS:
        return None
    return js.string_value(next(iter(js.arguments(maker)), None))


def _nested(finds: list[tuple[Key, Page | Route]], guards: dict[Key, list[str]]) -> Iterator[Entrance]:
    """The routes, each under its parents' guards. A layout and its index route are one page, the index."""
    pages: dict[Key, Page] = {}
    for (home, route_id), found in sorted(finds, key=lambda each: each[0][1].endswith("/")):
        segments = route_id.split("/")
        above = groups_in(segments)
        for end in range(2, len(segments) + 1):
            above += guards.get((home, "/".join(segments[:end])), ())
        found = replace(found, guards=tuple(dict.fromkeys((*above, *found.guards))))
        if isinstance(found, Route):
            yield found
        elif route_id.endswith("/") or (home, found.path) not in pages or found.handler:
            pages[home, found.path] = found
    yield from pages.values()


def _offered(values: Values, call: Code, route_id: str, options: dict[str, Code]) -> Iterator[Page | Route]:
    segments = route_id.split("/")
    path = join_paths(*(each.removesuffix("_") for each in segments if not each.startswith(("_", "("))))
    handlers = values.properties(values.properties(options.get("server")).get("handlers"))
    for method in filter(handlers.__contains__, _METHODS):
        yield Route(method=method, path=path, **read_entrance(values, handlers[method]))
    # Without a component, a route only redirects, answers requests, or is the eager half of a lazy one.
    if (component := options.get("component")) and not segments[-1].startswith(("_", "(")):
        seen = read_entrance(values, component)
        seen["line"], seen["doc"] = line_of(call.node), js.doc_comment(call.node) or seen["doc"]
        seen["uses"] = tuple(dict.fromkeys(seen["uses"] + js.names_used(call.node)))
        yield Page(path=path, **seen)


def _guards(values: Values, options: dict[str, Code]) -> Iterator[str]:
    for key in ("beforeLoad", "loader", "component"):
        if code := options.get(key):
            if key == "beforeLoad" and code.node.kind() in ("identifier", "call_expression"):
                yield js.dotted_name(code.node)
            yield from checks_in((values.own(code) or code).node)
    for middleware in values.items(values.properties(options.get("server")).get("middleware")):
        yield js.dotted_name(middleware.node)


def _server_function(values: Values, call: Code) -> Iterator[Action]:
    owner, given = call.node.parent(), call.arguments
    if owner and given and (name := field_text(owner, "name")):
        seen = read_entrance(values, call, values.own(given[0]) or given[0])
        seen["handler"], node = name, call.node
        while link := js.method_call(node):
            if link[1].text() == "middleware":
                listed = (each for array in js.arguments(node) for each in values.items(call.at(array)))
                seen["guards"] += tuple(js.dotted_name(each.node) for each in listed)
            node = link[0]
        yield Action(**seen)
