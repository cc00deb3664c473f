"""Flask: routes, blueprints, class-based views, and the resources of Flask-RESTful and Flask-RESTX."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Route
from featledger.extract.languages.python.mounts import (
    METHODS,
    Mount,
    MountPoint,
    Mounts,
    is_gathered,
    route,
    router_of,
    stand_in_app,
)
from featledger.extract.languages.python.program import Program, program_of
from featledger.extract.languages.python.values import Attribute, Call, Class, Function, Value, names
from featledger.extract.languages.python.wiring import Wiring

_MENTIONS = (
    r"Flask\(|Blueprint\(|register_blueprint|add_(?:url_rule|resource|namespace)|Api\(|\.before_request"
    r"|@[\w.]+\.(?:route|get|post|put|patch|delete)\("
)
_ONLY_REFUSES = re.compile(r"raise (?:\w+\.)*MethodNotAllowed|(?:return )?(?:flask\.)?abort\(405")
_APPS = {"Flask", "Quart", "APIFlask"}
_ROUTERS = {*_APPS, "Blueprint", "APIBlueprint", "Api", "Namespace", "namespace"}
_DECORATORS = {*METHODS, "route"}
_NOT_GUARDS = {*_DECORATORS, "doc", "param", "expect", "response", "marshal_with", "marshal_list_with"}

_router = partial(router_of, app="Flask", kinds=_ROUTERS)


def find(codebase: Codebase) -> Iterator[Route]:
    if not any(codebase.files(".py", mentioning="flask|quart")):
        return
    program = program_of(codebase)
    outlines = program.outlines(_MENTIONS)
    wiring = Wiring(program, outlines, {*_DECORATORS, "add_url_rule", "add_resource", "register_blueprint"})
    views = [view for outline in outlines for view in outline.definitions]
    mounts = _mounts(program, wiring.calls, views)
    for view in views:
        for call in wiring.decorators(view):
            if call.name in _DECORATORS:
                paths = call.arguments if isinstance(view, Class) else [call.argument(0, "rule")]
                yield from _routes(program, mounts, call, view, paths)
    for call in wiring.calls:
        if call.name == "add_resource":
            yield from _routes(program, mounts, call, program.resolve(call.argument(0)), call.arguments[1:])
        elif call.name == "add_url_rule":
            target = program.unwrapped(call.argument(2, "view_func"))
            yield from _routes(program, mounts, call, target, program.items(call.argument(0, "rule")))
        elif call.name == "route" and isinstance(rule := call.callee, Call):  # a decorator, called by hand
            yield from _routes(program, mounts, rule, program.unwrapped(call.argument(0)), rule.arguments[:1])
    codebase.report_unplaced(mounts.unplaced)


def _own_prefix(program: Program, router: Call) -> str | None:
    if program.kinds(router) & {"Namespace", "namespace"}:
        return program.text(router.keywords.get("path", router.argument(0, "name")))
    return program.text(router.keywords.get("url_prefix", router.keywords.get("prefix", "")))


def _mounts(program: Program, calls: list[Call], views: list[Function | Class]) -> Mounts:
    before: dict[object, tuple[str, ...]] = {}
    for view in views:
        for decorator in view.decorators:
            if isinstance(decorator, Attribute) and decorator.name == "before_request":
                router = _router(program, decorator.owner)
                # An app's own hooks run before public pages too, so they tell nothing.
                if isinstance(router, Call) and not program.kinds(router) & _APPS:
                    before[router] = (*before.get(router, ()), view.name, *names(view.decorators[1:]))

    def own(router: object) -> MountPoint | None:
        prefix = _own_prefix(program, router) if isinstance(router, Call) else ""
        return None if prefix is None else MountPoint(prefix, before.get(router, ()))

    mounts = Mounts(own, lambda one: not isinstance(one, Call) or bool(program.kinds(one) & {*_APPS, "Api"}))
    for call in calls:
        if call.name in ("register_blueprint", "add_namespace"):
            given = call.argument(1, "url_prefix", "path", default=False)
            prefix = "" if given is False else program.text(given)
            parent = _router(program, call.receiver) or stand_in_app(call.receiver)
            mount = Mount(parent, prefix, replaces=given is not False)
            for child in program.items(call.argument(0, "blueprint")):
                router = _router(program, child)
                if router or is_gathered(program.resolve(child)):
                    mounts.add(router, mount)
        elif call.name == "namespace" and (api := _router(program, call.receiver)):
            mounts.add(call, Mount(api, ""))
        elif call.name in ("Api", "init_app"):
            api = _router(program, call if call.name == "Api" else call.receiver)
            if api and (parent := _router(program, call.argument(0, "app"))):
                mounts.add(api, Mount(parent, ""))
    return mounts


def _routes(program: Program, mounts: Mounts, call: Call, view: Value, paths: list[Value]) -> Iterator[Route]:
    if any(kind == "FastAPI" or kind.endswith("Router") for kind in program.kinds(call.receiver)):
        return  # its decorators look the same
    if not isinstance(view, Function | Class):
        mounts.cannot_place(call)
        return
    methods = [call.name] if call.name in METHODS else program.texts(call.keywords.get("methods", []))
    handlers = _handlers(program, view, [method.lower() for method in methods])
    if not paths or (not handlers and not methods):
        mounts.cannot_place(call)
    shared = _guards(program, view)
    for path in map(program.text, paths):
        for place in mounts.paths(_router(program, call.receiver), path, call):
            for method, handler in handlers.items():
                guards = place.guards + shared + _guards(program, handler)
                found = route(method, place.prefix, handler, guards, handler.doc or view.doc)
                yield replace(found, handler=view.name)


def _handlers(program: Program, view: Function | Class, methods: list[str]) -> dict[str, Function]:
    if isinstance(view, Function):
        return {method: view for method in methods or ["get"] if method in METHODS}
    named = {method: program.member(view, method) for method in METHODS if not methods or method in methods}
    found = {method: one for method, one in named.items() if isinstance(one, Function)}
    if not found and isinstance(dispatch := program.member(view, "dispatch_request"), Function):
        listed = methods or [method.lower() for method in program.texts(program.member(view, "methods"))]
        return _handlers(program, dispatch, listed)
    return {method: one for method, one in found.items() if not _ONLY_REFUSES.match(one.code)}


def _guards(program: Program, view: Function | Class) -> tuple[str, ...]:
    listed = [program.member(view, "decorators"), program.member(view, "method_decorators")]
    return tuple(name for name in names(view.decorators + program.items(listed)) if name not in _NOT_GUARDS)
