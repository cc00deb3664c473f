"""FastAPI: path operations, with the prefixes and dependencies of the routers above them."""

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
    route_at,
    router_of,
    stand_in_app,
)
from featledger.extract.languages.python.program import Program, program_of
from featledger.extract.languages.python.values import (
    Attribute,
    Call,
    Class,
    Function,
    Value,
    calls_within,
    docstring_summary,
    names,
)
from featledger.extract.languages.python.wiring import Wiring
from featledger.extract.urls import join_keeping_slash

_MENTIONS = (
    r"FastAPI\(|Router\(|include_router|api_route|\.mount\("
    r"|@(?:\w+\(\s*)?[\w.]+\.(?:get|post|put|patch|delete)[(,]"
)
_DECORATORS = {*METHODS, "api_route"}
_ROUTERS = {"FastAPI", "APIRouter", "InferringRouter", "VersionedAPIRouter"}
_USERS_ROUTERS = {  # what FastAPI Users makes: method, path, handler and guard
    "get_auth_router": ("POST /login login", "POST /logout logout current_user"),
    "get_register_router": ("POST /register register",),
    "get_reset_password_router": (
        "POST /forgot-password forgot_password",
        "POST /reset-password reset_password",
    ),
    "get_verify_router": ("POST /request-verify-token request_verify_token", "POST /verify verify"),
    "get_oauth_router": ("GET /authorize authorize", "GET /callback callback"),
    "get_users_router": (
        "GET /me me current_user",
        "PATCH /me update_me current_user",
        "GET /{id} get_user current_superuser",
        "PATCH /{id} update_user current_superuser",
        "DELETE /{id} delete_user current_superuser",
    ),
}

_router = partial(router_of, app="FastAPI", kinds=_ROUTERS)


def find(codebase: Codebase) -> Iterator[Route]:
    if not any(codebase.files(".py", mentioning="fastapi")):
        return
    program = program_of(codebase)
    outlines = program.outlines(_MENTIONS)
    wiring = Wiring(program, outlines, {*_DECORATORS, "add_api_route", "include_router", "mount"})
    mounts = _mounts(program, wiring.calls)
    for outline in outlines:
        classes = {one.scope: one for one in outline.definitions if isinstance(one, Class)}
        for view in outline.definitions:
            for call in wiring.decorators(view):
                if (operation := _operation(call)) and isinstance(view, Function):
                    controller = classes.get(view.scope.parent or outline)
                    yield from _routes(program, mounts, operation, view, controller)
    for call in wiring.calls:
        if call.name == "add_api_route":
            yield from _added(program, mounts, call, call.argument(1, "endpoint"))
        elif (
            isinstance(call.callee, Call)
            and call.name in _DECORATORS
            and _router(program, call.callee.receiver)
        ):
            yield from _added(program, mounts, call.callee, call.argument(0))  # a decorator, called by hand
        elif call.name == "include_router":
            yield from _library_routes(program, mounts, call)
    codebase.report_unplaced(mounts.unplaced)


def _operation(decorator: Call) -> Call | None:
    """The route call in a decorator, which may be handed the method: `@guarded(router.get, "/path")`."""
    if decorator.name in _DECORATORS:
        return decorator
    method = decorator.argument(0)
    if isinstance(method, Attribute) and method.name in METHODS:
        return replace(decorator, callee=method, arguments=decorator.arguments[1:])
    return None


def _mounts(program: Program, calls: list[Call]) -> Mounts:
    def own(router: object) -> MountPoint | None:
        if not isinstance(router, Call):
            return MountPoint()
        prefix = program.text(router.keywords.get("prefix", ""))
        guards = _dependencies(program, router.keywords.get("dependencies"))
        if isinstance(subclass := program.resolve(router.callee), Class):
            guards += tuple(re.findall(r"Depends\((?:\w+\.)*(\w+)", subclass.code))
        return None if prefix is None else MountPoint(prefix, guards)

    mounts = Mounts(own, lambda router: not isinstance(router, Call) or "FastAPI" in program.kinds(router))
    for call in calls:
        if call.name == "include_router":
            children, prefix = call.argument(0, "router"), call.keywords.get("prefix", "")
        elif call.name == "mount":
            children, prefix = call.argument(1, "app"), call.argument(0, "path")
        else:
            continue
        guards = _dependencies(program, call.keywords.get("dependencies"))
        parent = _router(program, call.receiver) or stand_in_app(call.receiver)
        mount = Mount(parent, program.text(prefix), guards)
        for child in program.items(children):
            router = _router(program, child)
            if router or (call.name != "mount" and is_gathered(program.resolve(child))):
                mounts.add(router, mount)
    return mounts


def _routes(
    program: Program, mounts: Mounts, call: Call, view: Function, controller: Class | None = None
) -> Iterator[Route]:
    if program.kinds(call.receiver) & {"Flask", "Blueprint"}:
        return  # its decorators look the same
    path = program.text(call.argument(0, "path"))
    methods = [call.name] if call.name in METHODS else program.texts(call.keywords.get("methods", "get"))
    guards = _dependencies(program, call.keywords.get("dependencies"))
    guards += tuple(name for name in names(view.decorators) if name not in _DECORATORS)
    for one in program.lineage(controller) if controller else ():
        if isinstance(one, Class):  # its attributes may be dependencies
            guards += _dependencies(program, [*one.scope.names.values()])
    for parameter in view.parameters:
        guards += _dependencies(program, parameter.default)
        annotation = program.resolve(parameter.annotation)
        if isinstance(annotation, Call) and annotation.name == "Annotated":
            guards += _dependencies(program, annotation.arguments[1:])
    doc = view.doc or docstring_summary(program.text(call.keywords.get("summary")) or "")
    for place in mounts.paths(_router(program, call.receiver), path, call):
        for method in methods:
            if method.lower() in METHODS:
                yield route(method, place.prefix, view, place.guards + guards, doc)


def _added(program: Program, mounts: Mounts, call: Call, endpoint: Value) -> Iterator[Route]:
    if isinstance(view := program.unwrapped(endpoint), Function):
        yield from _routes(program, mounts, call, view)
    else:
        mounts.cannot_place(call)


def _library_routes(program: Program, mounts: Mounts, include: Call) -> Iterator[Route]:
    made = program.resolve(include.argument(0, "router"))
    if not isinstance(made, Call) or is_gathered(made) or _router(program, made):
        return
    if made.name not in _USERS_ROUTERS:
        mounts.cannot_place(include)
        return
    prefix = program.text(include.keywords.get("prefix", ""))
    shared = _dependencies(program, include.keywords.get("dependencies"))
    for place in mounts.paths(_router(program, include.receiver), prefix, include):
        for method, path, handler, *guards in map(str.split, _USERS_ROUTERS[made.name]):
            full_path = join_keeping_slash(place.prefix, path)
            yield route_at(include, method, full_path, handler, (*place.guards, *shared, *guards))


def _dependencies(program: Program, value: Value) -> tuple[str, ...]:
    calls = calls_within([program.resolve(item) for item in program.items(value)])
    needed = [call.argument(0, "dependency") for call in calls if call.name in ("Depends", "Security")]
    # In Depends(Allow([IsAdmin])), the telling name is inside.
    return names(needed + [one for call in calls_within(needed) for one in program.items(call.arguments)])
