"""What a Django or REST framework view answers, and what guards it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from featledger.extract.finds import Route
from featledger.extract.languages.python.mounts import METHODS, route, route_at
from featledger.extract.languages.python.program import Program
from featledger.extract.languages.python.values import (
    Call,
    Class,
    Function,
    Module,
    Value,
    calls_within,
    last_name,
    names,
)

_ACTIONS = {
    "get": ("list", "retrieve"),
    "post": ("create",),
    "put": ("update",),
    "patch": ("partial_update",),
    "delete": ("destroy",),
}
# By the name of a library's class, the methods and actions that it brings.
_INHERITED = {
    r"(?:Base)?(?:Template|Redirect|List|(?:Date)?Detail|Filter|\w*Archive\w*)View|Feed": "get",
    r"Password\w+(?:Done|Complete)View": "get",
    r"(?:Base)?(?:Form|Create|Update|Delete|Login|Password(?:Change|Reset|ResetConfirm))View": "get post",
    r"LogoutView|ObtainAuthToken|Token\w+View|\w*CreateAPIView": "post",
    r"(?:List|Retrieve)\w*APIView|Spectacular\w+View": "get",
    r"\w*Update\w*APIView": "put patch",
    r"\w*DestroyAPIView": "delete",
    r"ListModelMixin|(?:ReadOnly)?ModelViewSet": "list",
    r"RetrieveModelMixin|(?:ReadOnly)?ModelViewSet": "retrieve",
    r"CreateModelMixin|ModelViewSet": "create",
    r"UpdateModelMixin|ModelViewSet": "update partial_update",
    r"DestroyModelMixin|ModelViewSet": "destroy",
}
_ONLY = {"require_GET": "get", "require_safe": "get", "require_POST": "post"}
_LISTING = ("api_view", "require_http_methods")
_NOT_GUARDS = {
    *_ONLY,
    *_LISTING,
    "action",
    "method_decorator",
    "permission_classes",
    "partial",
    "cache_page",
    "never_cache",
}
_GUARDING_BASE = re.compile(r"Required|Permission|PassesTest|Staff|Admin|Superuser")


def view_routes(program: Program, path: str, written: Value, at: Call) -> Iterator[Route]:
    """The routes of the view that a URL pattern names."""
    wrappers: list[Value] = []
    view = program.resolve(written)
    while isinstance(view, Call) and view.name != "as_view" and view.arguments and len(wrappers) < 8:
        if "Feed" in program.kinds(view):
            break
        wrappers.append(view)
        view = program.resolve(written := view.arguments[0])
    if isinstance(view, Function):
        decorators = wrappers + view.decorators
        for method in _function_methods(program, decorators):
            yield route(method, path, view, _guards(program, decorators))
        return
    guards, actions = _guards(program, wrappers), {method: method for method in METHODS}
    if isinstance(view, Call):
        if isinstance(given := view.argument(0, "actions"), dict):
            actions = {method: program.text(action) or "" for method, action in given.items()}
        view = program.resolve(written := view.receiver if view.name == "as_view" else view.callee)
    found = list(class_routes(program, path, view, actions, at, guards))
    if found:
        yield from found
    elif isinstance(view, Class):
        yield route("ANY", path, view, guards + _class_guards(program, view))
    elif name := last_name(written):
        method = "GET" if isinstance(view, Module) and "sitemaps" in view.dotted else "ANY"
        yield route_at(at, method, path, name, guards)


def class_routes(
    program: Program, path: str, view: Value, actions: dict[str, str], at: Call, guards: tuple[str, ...] = ()
) -> Iterator[Route]:
    """A route for each method whose action the class has."""
    kinds = program.kinds(view)
    inherited = {
        action
        for pattern, brought in _INHERITED.items()
        if any(re.fullmatch(pattern, kind) for kind in kinds)
        for action in brought.split()
    }
    if not isinstance(view, Class):
        for method, action in actions.items():
            if action in inherited:
                yield route_at(at, method, path, _library_handler(program, view, at), guards)
        return
    allowed = program.texts(program.member(view, "http_method_names")) or METHODS
    guards += _class_guards(program, view)
    settings = tuple(
        name
        for setting in ("model", "queryset", "serializer_class", "form_class")
        for name in re.findall(
            rf"(?m)^\s*{setting} = \(?\s*(?:models\.|serializers\.|forms\.)?(\w+)", view.code
        )
    )
    for method, action in actions.items():
        handler = program.member(view, action)
        if method not in allowed or not (isinstance(handler, Function) or action in inherited):
            continue
        # A generic view's `get` hands over to `list` or `retrieve`, where the project's own code is.
        for own in (handler, *(program.member(view, name) for name in _ACTIONS.get(action, ()))):
            if isinstance(own, Function) and own.file == view.file:
                extra = _guards(program, own.decorators)
                found = route(method, path, own, guards + extra, own.doc or view.doc)
                name = view.name if action in METHODS or action in sum(_ACTIONS.values(), ()) else action
                yield replace(found, handler=name, uses=tuple(dict.fromkeys(found.uses + settings)))
                break
        else:
            yield route(method, path, view, guards)


def _library_handler(program: Program, view: Value, at: Call) -> str:
    """Names a library's view after its URL pattern, which says more than `TemplateView` does."""
    named = program.text(at.keywords.get("name")) if last_name(view) == "TemplateView" else None
    return re.sub(r"\W", "_", named) if named else last_name(view)


def _permissions(program: Program, view: Class) -> tuple[str, ...]:
    if (own := program.member(view, "permission_classes")) is not None:
        return names(program.items(own))
    bases = (base.dotted for base in program.lineage(view) if isinstance(base, Module))
    if not any(dotted.startswith("rest_framework.") for dotted in bases):
        return ()
    options = program.resolve(program.django_setting("REST_FRAMEWORK"))
    defaults = program.texts(options.get("DEFAULT_PERMISSION_CLASSES")) if isinstance(options, dict) else []
    return tuple(dotted.rpartition(".")[2] for dotted in defaults)


def _function_methods(program: Program, decorators: list[Value]) -> list[str]:
    for decorator in decorators:
        if last_name(decorator) in _ONLY:
            return [_ONLY[last_name(decorator)]]
        if isinstance(decorator, Call) and decorator.name in _LISTING:
            listed = program.texts(decorator.argument(0, "http_method_names", default="get"))
            return [method for method in listed if method.lower() in METHODS] or ["ANY"]
    return ["ANY"]


def _guards(program: Program, decorators: list[Value]) -> tuple[str, ...]:
    found = [one for one in decorators if last_name(one) not in _NOT_GUARDS]
    for call in calls_within(decorators):
        if call.name in ("method_decorator", "permission_classes"):
            found += program.items(call.argument(0))
        found += program.items(call.keywords.get("permission_classes"))
    return names(found)


def _class_guards(program: Program, view: Class) -> tuple[str, ...]:
    bases = tuple(filter(_GUARDING_BASE.search, names(list(program.lineage(view))[1:])))
    dispatch = program.member(view, "dispatch")
    decorators = view.decorators + (dispatch.decorators if isinstance(dispatch, Function) else [])
    return bases + _guards(program, decorators) + _permissions(program, view)
