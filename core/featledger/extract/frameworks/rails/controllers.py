"""Rails controllers: which actions exist, and what runs before them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.languages import ruby
from featledger.extract.languages.definitions import comment_above, names_in
from featledger.source.nodes import field_text, line_of, parts

_FILTER = re.compile(r"(skip_)?(?:prepend_|append_)?before_(?:action|filter)")
# Macros of Rails and of CanCanCan that add or skip a filter.
_MACROS = {
    "allow_unauthenticated_access": ("require_authentication", True),
    "http_basic_authenticate_with": ("http_basic_authenticate", False),
    "load_and_authorize_resource": ("authorize_resource", False),
    "authorize_resource": ("authorize_resource", False),
}
_CHECK = re.compile("auth|require|admin")  # what names a filter that is written as a block
_VIEW = re.compile(r"(?:^|/)app/views/([^.]+)\.")


@dataclass(frozen=True, slots=True)
class Method:
    file: str
    line: int
    doc: str
    uses: tuple[str, ...]
    public: bool


@dataclass(frozen=True, slots=True)
class _Filter:
    name: str
    skip: bool
    only: list[str] | None
    but: list[str]


@dataclass(slots=True)
class _Class:
    parent: str = ""
    includes: list[str] = field(default_factory=list)
    methods: dict[str, Method] = field(default_factory=dict)
    filters: list[_Filter] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Controller:
    methods: dict[str, Method]
    filters: list[_Filter]
    views: set[str]
    from_gem: bool  # it inherits actions that we cannot see

    def answers(self, action: str) -> bool:
        """Whether the controller serves an action. Rails renders its template even with no method."""
        return action in self.views or (action in self.methods and self.methods[action].public)

    def guards(self, action: str) -> tuple[str, ...]:
        names: dict[str, None] = {}
        for each in self.filters:
            applies = (each.only is None or action in each.only) and action not in each.but
            # Naming a filter again replaces its earlier conditions.
            if applies or not each.skip:
                names.pop(each.name, None)
            if applies and not each.skip:
                names[each.name] = None
        return tuple(names)

    def uses(self, action: str) -> tuple[str, ...]:
        """The names that an action uses, with those of its helpers and its file's filters."""
        if not (method := self.methods.get(action)):
            return ()
        helpers = (self.methods.get(name) for name in (*method.uses, *self.guards(action)))
        more = (name for helper in helpers if helper and helper.file == method.file for name in helper.uses)
        return tuple(dict.fromkeys((*method.uses, *more)))


class Controllers:
    def __init__(self, codebase: Codebase, folder: str) -> None:
        self._classes: dict[str, _Class] = {}
        self._views: dict[str, set[str]] = {}
        for name in codebase.names:
            if not name.startswith(folder):
                continue
            if view := _VIEW.search(name):
                controller, _, action = view[1].rpartition("/")
                self._views.setdefault(_key(controller), set()).add(action)
            elif "/controllers/" in name and name.endswith(".rb") and (source := codebase.parse(name)):
                for full, node in ruby.classes(source.tree):
                    _read(self._classes.setdefault(full, _Class()), name, node)
        self._named = {_key(name): name for name in self._classes}

    def get(self, path: str) -> Controller | None:
        """The controller with this name in the routes, such as `admin/users`."""
        if not (name := self._named.get(_key(f"{path}_controller"))):
            return None
        line = list(self._lineage(name, set()))
        chain = [self._classes[each] for each in line]
        base = next((each.parent for each in chain if each.parent), "").lstrip(":")
        return Controller(
            {called: method for each in chain for called, method in each.methods.items()},
            [one for each in chain for one in each.filters],
            {view for each in line for view in self._views.get(_key(each.removesuffix("Controller")), ())},
            not re.match(r"ActionController::|ApplicationController$|$", base),
        )

    def _lineage(self, name: str, seen: set[str]) -> Iterator[str]:
        """A controller's ancestors, then itself."""
        seen.add(name)
        own = self._classes[name]
        for written in (own.parent, *own.includes):
            found = next((each for each in ruby.spellings(written, name) if each in self._classes), None)
            if found and found not in seen:
                yield from self._lineage(found, seen)
        yield name


def _key(name: str) -> str:
    """A key that is the same for `api/oauth_apps` and `API::OAuthApps`, whatever the app's acronyms."""
    return name.replace("::", "/").replace("_", "").lower()


def _read(into: _Class, file: str, node: SgNode) -> None:
    into.parent = ruby.parent_name(node) or into.parent
    body = node.field("body")
    public = {line_of(method) for method in ruby.public_methods(body)}
    for part in parts(body):
        if part.kind() == "method":
            line, uses = line_of(part), names_in(part.field("body") or part, "ruby")
            into.methods[field_text(part, "name")] = Method(
                file, line, comment_above(part), uses, line in public
            )
    _read_macros(into, body)


def _read_macros(into: _Class, body: SgNode | None) -> None:
    for part in parts(body):
        if part.kind() not in ("call", "identifier"):
            continue
        call = ruby.as_call(part)
        added = [_MACROS[call.name]] if call.name in _MACROS else []
        if call.name == "include":
            into.includes += [argument.text() for argument in call.arguments]
        elif call.name == "included":
            _read_macros(into, call.block)
        elif (kind := _FILTER.fullmatch(call.name)) and "if" not in call.options:
            inline = call.block or next((each for each in call.arguments if each.kind() == "lambda"), None)
            checks = filter(_CHECK.search, names_in(inline, "ruby")) if inline else ()
            added = [(name, bool(kind[1])) for name in (*call.words, *checks)]
        only = ruby.literals(call.options["only"]) if "only" in call.options else None
        into.filters += [_Filter(*each, only, ruby.literals(call.options.get("except"))) for each in added]
