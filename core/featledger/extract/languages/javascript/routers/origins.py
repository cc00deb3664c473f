"""Which router an expression stands for."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Foreign, Spot
from featledger.extract.languages.javascript.routers.layout import Layout, Mount
from featledger.extract.languages.javascript.values import UNPACKED, Values
from featledger.source.nodes import field_text, parts

_MAX_CALLS = 8  # factories within factories


class Router(NamedTuple):
    spot: Spot
    base: str = ""
    last_path: str | None = None  # for a chained call that names none


@dataclass(frozen=True, slots=True)
class Call:
    """A call on a router: `router.method(*given)`."""

    code: Code
    router: Router
    method: str

    @property
    def given(self) -> list[Code]:
        return self.code.arguments


class Origins:
    packages: str  # a regex for the names that it is imported by
    types: str  # a regex for the type of a parameter that holds a router
    app_name = ""  # what a parameter is called that holds the whole app, where custom has it so
    methods: tuple[str, ...]

    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self.values = Values(codebase)
        self.layout = Layout(codebase)
        self.certain: set[Spot] = set()  # routers, as against parameters that may hold anything

    def is_app(self, maker: Foreign) -> bool | None:
        """Whether what this makes answers without being mounted; None if it makes no router."""
        raise NotImplementedError

    def chained(self, call: Call) -> Router | None:
        """What a call on a router returns."""
        raise NotImplementedError

    def router(self, code: Code, depth: int = 0) -> Router | None:
        links: list[tuple[Code, str]] = []
        value, seen = self.values.own(code), set()
        while value and (called := js.method_call(value.node)) and called[1].text() in self.methods:
            if value.spot in seen:
                return None
            seen.add(value.spot)
            links.append((value, called[1].text()))
            value = self.values.own(value.at(called[0]))
        router = self._origin(value, depth) if value and depth < _MAX_CALLS else None
        for link, method in reversed(links):
            router = router and self.chained(Call(link, router, method))
        return router

    def _origin(self, code: Code, depth: int) -> Router | None:
        called = js.callee(code.node)
        if code.node.kind() in ("ternary_expression", "binary_expression"):
            options = (self.router(code.at(each), depth + 1) for each in parts(code.node)[-2:])
            return next((each for each in options if each and each.spot in self.certain), None)
        if called is None:
            return self._parameter(code)
        maker = self.values.of(code.at(called))
        if isinstance(maker, Foreign):
            is_app = self.is_app(maker) if re.fullmatch(self.packages, maker.package) else None
            if is_app:
                self.layout.apps.add(code.spot)
            elif is_app is False and (holder := code.node.parent()) and (name := _field_name(holder)):
                self.layout.fields[code.spot] = self.layout.package(code.file), name
            if is_app is None:
                return None
            self.certain.add(code.spot)
            self.layout.made[code.file].add(code.spot)
            return Router(code.spot)
        returned = self.values.returned(code)
        inner = self.router(returned, depth + 1) if returned else None
        if inner is None:
            return None
        if code.spot not in self.layout.made_by:
            if inner.spot in self.certain:
                self.certain.add(code.spot)
            # Each call of a factory gives a router of its own, which holds what the factory put on it.
            self.layout.made_by[code.spot] = inner.spot
            self.layout.mounts[inner.spot].append(Mount(code.spot, "", (), code.spot))
        if inner.spot in self.layout.apps:
            self.layout.apps.add(code.spot)
        return Router(code.spot, inner.base)

    def _parameter(self, code: Code) -> Router | None:
        """The router that a parameter stands for. It answers only if handed one, or typed as an app."""
        if code.node.kind() == UNPACKED:
            name, typed = code.node.text(), field_text(code.node.ancestors()[1], "type")
        elif js.is_parameter(code.node):
            name, typed = "", field_text(code.node, "type")
        else:
            return None
        if (
            re.search(rf"(?:^|[\s{{;,]{re.escape(name)}):\s*(?:{self.types})\b", typed)
            or code.node.text() == self.app_name
        ):
            self.layout.apps.add(code.spot)
        return Router(code.spot)


def _field_name(holder: SgNode) -> str:
    if str(holder.kind()).endswith("field_definition"):
        return field_text(holder, "name") or field_text(holder, "property")
    return field_text(holder, "left").partition("this.")[2]
