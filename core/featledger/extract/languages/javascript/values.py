"""What a JavaScript expression stands for, followed through names, properties and imports."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Foreign, Spot, Value
from featledger.extract.languages.javascript.imports import Imports
from featledger.extract.languages.javascript.scopes import (
    SCOPES,
    WHOLE,
    Binding,
    class_member,
    declared,
    exported,
    parameters,
)
from featledger.extract.languages.javascript.strings import ENVIRONMENT, Strings
from featledger.extract.languages.javascript.uses import GLOBAL, Uses
from featledger.source.nodes import field_text, parts

UNPACKED = "shorthand_property_identifier_pattern"  # the `app` of `({ app }) => ...`

_MAX_DEPTH = 40
_FILES_KEPT = 64


class _File:
    def __init__(self, program: SgNode) -> None:
        self.program = program
        self.exports, self.passed_on = exported(program)
        self.scopes: dict[Spot, dict[str, Binding]] = {}


class Values:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._imports = Imports(codebase)
        self._file = lru_cache(_FILES_KEPT)(self._read)
        self._passed_on = lru_cache(_FILES_KEPT)(self._read_passed_on)
        self._following: set[tuple[Spot, str]] = set()
        self._uses = Uses(codebase)
        self._strings = Strings(codebase, self)
        self.standing: dict[Spot, Code] = {}  # what variables stand for in one round of a loop or call

    def of(self, code: Code) -> Value:
        """The expression, declaration, parameter or module at the end of the trail."""
        code = code.at(js.unwrap(code.node))
        step = code.spot, ""
        if step in self._following or len(self._following) > _MAX_DEPTH:
            return None
        self._following.add(step)
        value = self._follow(code)
        self._following.remove(step)
        return value

    def own(self, code: Code) -> Code | None:
        """Like `of`, but only within the project. A CommonJS module stands for what it exports."""
        value = self.of(code)
        if isinstance(value, Code) and value.node.kind() == "program":
            value = self.member(value, "default")
        return value if isinstance(value, Code) else None

    def member(self, owner: Value, key: str) -> Value:
        if not isinstance(owner, Code):
            return Foreign(owner.package, key) if owner else None
        step = owner.spot, key
        if step in self._following or len(self._following) > _MAX_DEPTH:
            return None
        self._following.add(step)
        value = self._member(owner, key)
        self._following.remove(step)
        return value

    def string(self, code: Value) -> str | None:
        """The string that the code stands for, or None where it cannot be known."""
        return self._strings.read(code) if isinstance(code, Code) else None

    def items(self, code: Value) -> list[Code]:
        """The elements of an array, or else the thing itself."""
        if not isinstance(code, Code):
            return []
        value = self.own(code)
        if value is None or value.node.kind() != "array":
            return [code]
        return [value.at(part) for part in parts(value.node)]

    def properties(self, code: Code | None) -> dict[str, Code]:
        """The properties of the object literal that the code stands for."""
        owner = self.own(code) if code else None
        return {key: owner.at(node) for key, node in js.properties(owner.node).items()} if owner else {}

    def strings(self, code: Value) -> list[str]:
        return [text for item in self.items(code) if (text := self.string(item)) is not None]

    def parameter(self, call: Code, position: int) -> Code | None:
        """What an argument of a call becomes, in a function of the project's."""
        function = self.own(call.at(js.callee(call.node) or call.node))
        if function and call.node.kind() == "new_expression":
            constructor = self.member(function, "constructor")
            function = constructor if isinstance(constructor, Code) else None
        taken = parameters(function.node) if function else []
        return function.at(taken[position]) if function and position < len(taken) else None

    def returned(self, call: Code) -> Code | None:
        """What the project's function that is called returns in the end."""
        function = self.own(call.at(js.callee(call.node) or call.node))
        result = js.result_of(function.node) if function else None
        return function.at(result) if function and result else None

    def calls(self, function: Code) -> Iterator[Code]:
        """The calls that call a function, or hand it to a loop."""
        for file, node in self._uses.calls(*function):
            named = js.arguments(node)[0] if js.looped_over(node) else js.callee(node)
            called: Value = self.own(Code(file, named or node))
            if node.kind() == "new_expression":
                called = self.member(called, "constructor")
            if isinstance(called, Code) and called.spot == function.spot:
                yield Code(file, node)

    def _read(self, name: str) -> _File | None:
        source = self._codebase.parse(name)
        return _File(source.tree) if source else None

    def _follow(self, code: Code) -> Value:
        node, kind = code.node, code.node.kind()
        if kind in ("identifier", "shorthand_property_identifier"):
            return self._named(code)
        if kind == "this":
            return next((code.at(above) for above in node.ancestors() if above.kind() in js.CLASSES), None)
        if kind == "member_expression" and (owner := node.field("object")):
            if node.text() == ENVIRONMENT:
                return Foreign(ENVIRONMENT)
            if shared := GLOBAL.fullmatch(node.text()):
                place = self._uses.global_value(shared[1])
                return self.of(Code(*place)) if place else None
            return self.member(self.of(code.at(owner)), field_text(node, "property"))
        if kind == "subscript_expression" and (owner := node.field("object")):
            key = self.string(code.at(node.field("index") or owner))
            return (self.member(self.of(code.at(owner)), key) if key else None) or code
        if kind == "assignment_expression" and (right := node.field("right")):
            return self.of(code.at(right))
        if kind == "call_expression" and (given := js.arguments(node)):
            called = field_text(node, "function")
            if called in ("require", "import"):
                return self._module(code.file, js.string_value(given[0]))
            if called == "Object.freeze":
                return self.of(code.at(given[0]))
        return code

    def _named(self, code: Code) -> Value:
        file, name = self._file(code.file), code.node.text()
        for scope in code.node.ancestors():
            if file and scope.kind() in SCOPES:
                if (spot := code.at(scope).spot) not in file.scopes:
                    file.scopes[spot] = declared(scope)
                if bound := file.scopes[spot].get(name):
                    place = Code(code.file, bound.node)
                    if place.spot in self.standing:
                        return self._keys(self.of(self.standing[place.spot]), bound.keys)
                    if scope.kind() not in ("program", "statement_block"):
                        unpacked = bound.node.find(kind=UNPACKED, regex=f"^{re.escape(name)}$")
                        if not bound.keys:
                            return place
                        return code.at(unpacked) if unpacked else None
                    return self._bound(code.file, bound)
        return None

    def _bound(self, file: str, bound: Binding) -> Value:
        if bound.imported:
            return self._keys(self._module(file, js.string_value(bound.node)), bound.keys)
        return self._keys(self.of(Code(file, bound.node)), bound.keys)

    def _keys(self, value: Value, keys: tuple[str, ...]) -> Value:
        for key in keys:
            value = self.member(value, key)
        return value

    def _module(self, importer: str, specifier: str | None) -> Value:
        if not specifier:
            return None
        name = self._imports.file(posixpath.dirname(importer), specifier)
        if name is None:
            return Foreign(specifier)
        file = self._file(name)
        return Code(name, file.program) if file else None

    def _member(self, owner: Code, key: str) -> Value:
        node, kind = owner.node, owner.node.kind()
        if kind == "program":
            return self._export(owner.file, key)
        if kind == "new_expression" and (made := js.callee(node)):
            return self.member(self.own(owner.at(made)), key)
        if kind == "call_expression":
            maker, given = self.of(owner.at(js.callee(node) or node)), js.arguments(node)
            if isinstance(maker, Foreign) and (maker.package, key) == ("express-ws", "app") and given:
                return self.of(owner.at(given[0]))  # it hands back the app that it is given
            returned = self.returned(owner)
            return self.member(self.own(returned), key) if returned else None
        if kind == "object":
            if (value := js.properties(node).get(key)) is None:
                spread = (parts(part)[0] for part in parts(node)[::-1] if part.kind() == "spread_element")
                return next(
                    filter(None, (self.member(self.own(owner.at(each)), key) for each in spread)), None
                )
        elif kind == "array" and key.isdecimal():
            value = next(iter(parts(node)[int(key) :]), None)
        elif kind == "pair" and key in ("0", "1"):  # one of Object.entries()
            value = node.field("value" if key == "1" else "key")
        elif kind in js.CLASSES or kind == "enum_declaration":
            value = class_member(node, key)
        else:
            return None
        return self.of(owner.at(value)) if value else None

    def _export(self, name: str, key: str) -> Value:
        if (file := self._file(name)) is None:
            return None
        if key in file.exports:
            return self._bound(name, file.exports[key])
        if WHOLE in file.exports:
            whole = self._bound(name, file.exports[WHOLE])
            is_module = isinstance(whole, Code) and whole.node.kind() == "program"
            return whole if key == "default" and not is_module else self.member(whole, key)
        offering = self._passed_on(name).get(key)
        return self._export(offering, key) if offering else None

    def _read_passed_on(self, name: str) -> dict[str, str]:
        """By name, the file behind any number of `export *` that exports it."""
        offered: dict[str, str] = {}
        queue, seen = [name], {name}
        for each in queue:
            if file := self._file(each):
                offered.update({key: each for key in file.exports if key not in offered and key != "default"})
                reached = {
                    self._imports.file(posixpath.dirname(each), other) or each for other in file.passed_on
                }
                queue += sorted(reached - seen)
                seen |= reached
        return offered
