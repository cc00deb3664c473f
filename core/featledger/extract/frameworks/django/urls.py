"""Django and REST framework: URL patterns from the root URLconf down, routers included."""

import re
from collections import defaultdict
from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Route
from featledger.extract.frameworks.django.views import class_routes, view_routes
from featledger.extract.languages.python.mounts import route_at
from featledger.extract.languages.python.program import Program, program_of
from featledger.extract.languages.python.values import (
    Attribute,
    Call,
    Class,
    Function,
    Module,
    Name,
    Sum,
    Value,
    calls_within,
    last_name,
)

_ON_LIST = {"get": "list", "post": "create"}
_ON_DETAIL = {"get": "retrieve", "put": "update", "patch": "partial_update", "delete": "destroy"}
_GROUP = re.compile(r"\((?:\?P<(\w+)>|(?!\?))(?:\\.|\[[^\]]*\]|[^()\\\[]|\([^()]*\))*\)")
_PATTERNS = ("path", "re_path", "url")
_DEEPEST = 12
_AUTH_URLS = {  # what django.contrib.auth.urls holds
    "login/": "LoginView",
    "logout/": "LogoutView",
    "password_change/": "PasswordChangeView",
    "password_change/done/": "PasswordChangeDoneView",
    "password_reset/": "PasswordResetView",
    "password_reset/done/": "PasswordResetDoneView",
    "reset/<uidb64>/<token>/": "PasswordResetConfirmView",
    "reset/done/": "PasswordResetCompleteView",
}


def find(codebase: Codebase) -> Iterator[Route]:
    if not any(codebase.files(".py", mentioning="urlpatterns")):
        return
    program = program_of(codebase)
    urls = _Urls(program)
    yield from dict.fromkeys(found for root in _roots(program) for found in urls.included(root, "/", ()))
    codebase.report_unplaced(urls.unplaced + urls.unreached())


def _roots(program: Program) -> list[Value]:
    files = [
        program.file_of(Module(dotted, settings.file))
        for settings in program.outlines("ROOT_URLCONF")
        if (dotted := program.text(settings.names.get("ROOT_URLCONF")))
    ]
    roots = [program.outline(file) for file in dict.fromkeys(files) if file]
    if not roots:  # a reusable app: the URLconfs that no other includes
        outlines = program.outlines("urlpatterns")
        included = {
            program.file_of(module)
            for outline in outlines
            for call in outline.calls
            if call.name == "include" and isinstance(module := _target(program, call), Module)
        }
        roots = [outline for outline in outlines if outline.file not in included]
    return [root.names.get("urlpatterns") for root in roots]


def _target(program: Program, include: Call) -> Value:
    target = include.argument(0, "arg")
    if isinstance(target, list) and len(target) == 2 and program.text(target[1]) is not None:
        target = target[0]  # (patterns, app name)
    if dotted := program.text(target):
        return Module(dotted, include.file)
    module = program.resolve(target)
    return module if isinstance(module, Module) and program.file_of(module) else target


def _readable(regex: str) -> str:
    path = _GROUP.sub(lambda group: f"<{group[1] or 'arg'}>", regex.removeprefix("^"))
    path = re.sub(r"\$$|\\Z$|\(\?:[^()]*\)\?", "", path)
    return re.sub(r"\\(\W)", r"\1", path.replace("/?", "/"))


class _Urls:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.unplaced: list[tuple[str, int]] = []  # by file and line
        self.reached: set[Call] = set()
        self.registered: dict[Call, list[Call]] = defaultdict(list)
        for outline in program.outlines(r"(?i:router)\w*\.register\(|Router\("):
            for call in outline.calls:
                if call.name == "register" and isinstance(router := program.resolve(call.receiver), Call):
                    self.registered[router].append(call)

    def unreached(self) -> list[tuple[str, int]]:
        """Declarations that no way from the root leads to: dead, or wired in a way that is not understood."""
        patterns = [
            call
            for outline in self.program.outlines(r"django\.(?:conf\.)?urls import .*\b(?:(?:re_)?path|url)\b")
            for call in outline.calls
            if call.name in _PATTERNS
            and len(call.arguments) > 1
            and last_name(call.arguments[1]) != "as_asgi"
        ]
        viewsets = [
            call
            for calls in self.registered.values()
            for call in calls
            if "router" in last_name(call.receiver).lower()
        ]
        return [(call.file, call.line) for call in patterns + viewsets if call not in self.reached]

    def included(self, patterns: Value, prefix: str, above: tuple[Call, ...]) -> Iterator[Route]:
        program = self.program
        if isinstance(patterns, Module):
            patterns = program.member(patterns, "urlpatterns")
        for written in program.items(patterns):
            if isinstance(written, Name) and isinstance(written.bound, Attribute):
                written = written.bound
            if isinstance(written, Attribute) and written.name == "urls":
                yield from self._router(program.resolve(written.owner), prefix)
            call = program.resolve(written)
            if not isinstance(call, Call) or call in above or len(above) > _DEEPEST:
                continue
            if call.name in _PATTERNS:
                self.reached.add(call)
                yield from self._pattern(call, prefix, (*above, call))
            elif call.name in ("i18n_patterns", "format_suffix_patterns", "patterns"):
                yield from self.included(call.arguments, prefix, (*above, call))

    def _pattern(self, call: Call, prefix: str, above: tuple[Call, ...]) -> Iterator[Route]:
        written = call.argument(0, "route", "regex")
        if isinstance(written, Attribute) and last_name(written.owner) == "settings":
            written = self.program.django_setting(written.name)
        part = self.program.text(written)
        if part is None:
            self.unplaced.append((call.file, call.line))
            return
        path, view = prefix + (part if call.name == "path" else _readable(part)), call.argument(1, "view")
        if isinstance(view, Call) and view.name == "include":
            target = _target(self.program, view)
            if target == Module("django.contrib.auth.urls", view.file):
                for tail, name in _AUTH_URLS.items():
                    yield from view_routes(self.program, path + tail, Module(name, call.file), call)
            elif isinstance(target, Sum) and any(isinstance(one, str) for one in target.parts):
                self.unplaced.append((call.file, call.line))  # a module's name, made at run time
            else:
                yield from self.included(target, path, above)
        elif isinstance(view, Attribute) and view.name == "urls":
            if last_name(view.owner).endswith("site"):
                yield route_at(call, "ANY", path, "admin_site", ("staff_member_required",))
            elif (router := self.program.resolve(view.owner)) in list(self.registered):
                yield from self._router(router, path)
            else:
                self.unplaced.append((call.file, call.line))
        else:
            yield from view_routes(self.program, path, view, call)

    def _router(self, router: Value, prefix: str) -> Iterator[Route]:
        program = self.program
        if not isinstance(router, Call):
            return
        nesting = self._nesting(router)
        slash = "" if router.keywords.get("trailing_slash") is False else "/"
        for call in self.registered.get(router, ()):
            part = program.text(call.argument(0, "prefix"))
            view = program.resolve(call.argument(1, "viewset"))
            if part is None or nesting is None or not isinstance(view, Class):
                continue
            self.reached.add(call)
            many = (prefix + nesting + _readable(part)).rstrip("/")
            one = f"{many}/<{_lookup(program, view)}>"
            yield from class_routes(program, many + slash or "/", view, _ON_LIST, call)
            yield from class_routes(program, one + slash, view, _ON_DETAIL, call)
            for name, action in _extra_actions(program, view).items():
                is_detail = action.keywords.get("detail") is True or action.name == "detail_route"
                tail = program.text(action.keywords.get("url_path", name))
                methods = program.texts(action.argument(0, "methods", default="get"))
                if tail is not None:
                    path = f"{one if is_detail else many}/{_readable(tail)}{slash}"
                    yield from class_routes(program, path, view, {m.lower(): name for m in methods}, call)

    def _nesting(self, router: Value, depth: int = 0) -> str | None:
        """What a router of drf-nested-routers puts before its paths: one item of its parent's."""
        program = self.program
        if not isinstance(router, Call) or depth > _DEEPEST:
            return None
        if not any("Nested" in kind for kind in program.kinds(router)):
            return ""
        parent = program.resolve(router.argument(0, "parent_router"))
        part = program.text(router.argument(1, "parent_prefix"))
        name = program.text(router.keywords.get("lookup", f"nested_{depth + 1}"))
        above = self._nesting(parent, depth + 1)
        if not isinstance(parent, Call) or part is None or name is None or above is None:
            return None
        for call in self.registered.get(parent, ()):
            if program.text(call.argument(0, "prefix")) == part:
                lookup = _lookup(program, program.resolve(call.argument(1, "viewset")))
                return f"{above}{_readable(part)}/<{name}_{lookup}>/"
        return None


def _lookup(program: Program, view: Value) -> str:
    lookups = (program.text(program.member(view, name)) for name in ("lookup_url_kwarg", "lookup_field"))
    return next(filter(None, lookups), "pk")


def _extra_actions(program: Program, view: Class) -> dict[str, Call]:
    return {
        name: call
        for one in reversed(list(program.lineage(view)))
        if isinstance(one, Class)
        for name, method in one.scope.names.items()
        if isinstance(method, Function)
        for call in calls_within(method.decorators)
        if call.name in ("action", "detail_route", "list_route")
    }
