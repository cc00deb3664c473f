"""The text that a JavaScript expression gives when the project runs with its default settings."""

import posixpath
import re
from collections.abc import Iterator
from typing import Protocol

from featledger.extract.codebase import Codebase
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Foreign, Spot, Value
from featledger.extract.languages.javascript.scopes import parameters
from featledger.extract.urls import join_paths
from featledger.source.nodes import field_text, parts

ENVIRONMENT = "process.env"

_SAMPLES = (".env.example", ".env.sample", ".env.template", ".env.defaults")  # never .env: it holds secrets
# A setting for serving the whole app below a folder. Left unset, the app is at the root.
_SITE_ROOT = re.compile(
    r"(?:^|[.'\"])(?:get|app_?|site_?|server_?)?"
    r"(?:(?:base|sub|context|relative)_?(?:path|url|uri|href|folder)|url_?(?:base|prefix)|web_?root)\W*$",
    re.IGNORECASE,
)
_TRIMS_SLASHES = re.compile(r"/(?:[|^$+*]|\\/)+/g?")
_MAX_DEPTH = 12


class Resolver(Protocol):
    """Follows names to what they stand for. It needs `Strings` in turn, for computed keys."""

    standing: dict[Spot, Code]

    def of(self, code: Code) -> Value: ...
    def own(self, code: Code) -> Code | None: ...
    def parameter(self, call: Code, position: int) -> Code | None: ...
    def returned(self, call: Code) -> Code | None: ...
    def calls(self, function: Code) -> Iterator[Code]: ...


class Strings:
    def __init__(self, codebase: Codebase, values: Resolver) -> None:
        self._codebase = codebase
        self._values = values
        self._given: dict[Spot, str | None] = {}

    def read(self, code: Code, depth: int = 0) -> str | None:
        """The expression's text, if it can be known. A setting has its sample's value, or its fallback's."""
        if depth >= _MAX_DEPTH:
            return None
        text = self._worked_out(code, depth + 1)
        return "" if text is None and self._is_site_root(code) else text

    def _is_site_root(self, code: Code) -> bool:
        """Whether it is a setting for the site's root. A parameter of such a name is more often a prefix."""
        if code.node.kind() not in ("member_expression", "call_expression", "identifier"):
            return False
        if not _SITE_ROOT.search(text := code.node.text()):
            return False
        value = self._values.of(code)
        return isinstance(value, Foreign) or bool(re.search("(?i)conf|setting|env|option|^get", text))

    def _worked_out(self, code: Code, depth: int) -> str | None:
        if (value := self._values.own(code)) is None:
            setting = self._values.of(code)
            if isinstance(setting, Foreign) and setting.package == ENVIRONMENT:
                return _sample_setting(self._codebase, code.file, setting.name)
            return None
        node, operator = value.node, field_text(value.node, "operator")
        if (literal := js.string_value(node)) is not None:
            return literal
        if node.kind() == "property_identifier":  # a key of an object that is looped over
            return node.text()
        if js.is_parameter(node):
            return self._agreed(value, depth)
        if operator in ("||", "??"):
            first, fallback = (self.read(value.at(side), depth) for side in parts(node))
            return first or fallback
        if node.kind() == "ternary_expression":
            return self._chosen(value, depth)
        if node.kind() == "call_expression":
            return self._called(value, depth)
        if operator != "+" and node.kind() != "template_string":
            return None
        text = ""
        for part in parts(node):
            inner = parts(part)[0] if part.kind() == "template_substitution" else part
            written = part.kind() in ("string_fragment", "escape_sequence")
            piece = js.unescape(part.text()) if written else self.read(value.at(inner), depth)
            if piece is None:
                return None
            text += piece
        return text

    def _chosen(self, choice: Code, depth: int) -> str | None:
        """The text of a choice, where the branches differ only in slashes or one is the empty default."""
        condition, yes, no = (self.read(choice.at(part), depth) for part in parts(choice.node))
        if condition is not None:
            return yes if condition else no
        if yes is not None and no is not None and yes.strip("/") == no.strip("/"):
            return yes
        return next((branch for branch in (no, yes) if branch in ("", "/")), None)

    def _called(self, call: Code, depth: int) -> str | None:
        given, called = js.arguments(call.node), js.method_call(call.node)
        method = called[1].text() if called else ""
        if called and method == "trim":
            return self.read(call.at(called[0]), depth)
        if called and method == "replace" and given and _TRIMS_SLASHES.fullmatch(given[0].text()):
            text = self.read(call.at(called[0]), depth)
            return text and (text.rstrip("/") if "$" in given[0].text() else text)
        if re.fullmatch(r"path(?:\.posix)?\.join|posix\.join|urlJoin", js.dotted_name(call.node)):
            pieces = [self.read(call.at(each), depth) for each in given]
            return None if None in pieces else posixpath.normpath(join_paths(*filter(None, pieces)))
        if returned := self._values.returned(call):
            return self._returned(call, returned, depth)
        return None

    def _returned(self, call: Code, returned: Code, depth: int) -> str | None:
        """The text that a call returns, with the function's parameters standing for its arguments."""
        values, outer = self._values, self._values.standing
        taken = (
            (parameter.spot, call.at(given))
            for position, given in enumerate(js.arguments(call.node))
            if (parameter := values.parameter(call, position))
        )
        values.standing = {**outer, **dict(taken)}
        text = self.read(returned, depth)
        values.standing = outer
        return text

    def _default(self, parameter: Code, depth: int) -> str | None:
        default = parameter.node.field("value") or parameter.node.field("right")
        return self.read(parameter.at(default), depth) if default else None

    def _agreed(self, parameter: Code, depth: int) -> str | None:
        """The string that every call gives for a parameter."""
        if (spot := parameter.spot) not in self._given:
            self._given[spot] = None  # ends a cycle
            above = parameter.node.ancestors()
            function = above[1] if above[0].kind() == "formal_parameters" else above[0]
            spots, said = [parameter.at(each).spot for each in parameters(function)], set()
            for call in self._values.calls(parameter.at(function)):
                given = dict(zip(spots, map(call.at, js.arguments(call.node)), strict=False))
                said.add(
                    self.read(given[spot], depth + 1) if spot in given else self._default(parameter, depth)
                )
            self._given[spot] = said.pop() if len(said) == 1 else None
        return self._given[spot]


def _sample_setting(codebase: Codebase, file: str, name: str) -> str | None:
    """A setting from the sample file nearest to `file`, if it is text that could be part of a path."""
    home = codebase.sources.nearest(file, *_SAMPLES)
    if home is None:
        return None
    setting = rf"""^(?:export +)?{re.escape(name)} *= *(["']?)([\w/.-]+)\1[ \t]*(?:#.*)?$"""
    found = (
        re.search(setting, codebase.text(posixpath.join(home, sample)), re.MULTILINE) for sample in _SAMPLES
    )
    return next((each[2] for each in found if each), None)
