"""Commander: each command that has an action or a program of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Command
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Foreign, Spot
from featledger.extract.languages.javascript.handlers import Handler, read_handler
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import field_text, line_of

_PACKAGES = "commander|@commander-js/extra-typings"
_SETTERS = ("command", "addCommand", "name", "description", "summary", "action")
_PROGRAM: Spot = ("", 0, 0)
_MAX_LINKS = 200


@dataclass(slots=True)
class _Node:
    name: str | None = None
    parent: Spot | None = None
    said: dict[str, str] = field(default_factory=dict)
    handler: Handler | None = None
    line: int = 1


def find(codebase: Codebase) -> Iterator[Command]:
    imported = f"[\"'](?:{_PACKAGES})[\"']"
    if not any(codebase.files(*js.SUFFIXES, mentioning=imported)):
        return
    program = _Program(Values(codebase))
    for source in codebase.parsed(
        *js.SUFFIXES, mentioning=rf"{imported}|\.(?:command|addCommand)\(|(?:program|cli)\.parse"
    ):
        for call in source.nodes("call_expression"):
            program.read(Code(source.name, call))
    yield from program.commands()


class _Program:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._nodes: dict[Spot, _Node] = defaultdict(_Node)
        self._roots = {_PROGRAM}
        self._handed: dict[Spot, Spot] = {}  # by parameter, the command that a call gives it

    def commands(self) -> Iterator[Command]:
        for spot, node in list(self._nodes.items()):
            if node.handler is not None and (words := self._words(spot)):
                yield Command(
                    file=spot[0],
                    line=node.line,
                    words=words,
                    handler=node.handler.name,
                    doc=node.said.get("summary") or node.said.get("description") or node.handler.doc,
                    uses=node.handler.uses,
                )

    def read(self, call: Code) -> None:
        called, given = js.method_call(call.node), call.arguments
        if called and called[1].text() in ("parse", "parseAsync"):
            self._roots.add(self._command(call.at(called[0])) or _PROGRAM)
        if not called or called[1].text() not in _SETTERS:
            self._hand_over(call, given)
            return
        if not given or not (spot := self._command(call.at(called[0]))):
            return
        method, node, text = called[1].text(), self._nodes[spot], self._values.string(given[0])
        if method == "command":
            child = self._nodes[call.spot]
            child.name, child.parent, child.line = text, spot, line_of(called[1])
            if (description := self._executable(call)) is not None:
                child.handler = Handler(doc=description)
        elif method == "addCommand":
            if added := self._command(given[0]):
                self._nodes[added].parent = spot
        elif method == "action":
            node.handler = read_handler(self._values, given[0])
        elif method == "name":
            node.name = text
        else:
            node.said[method] = (text or "").partition("\n")[0]

    def _hand_over(self, call: Code, given: list[Code]) -> None:
        for position, each in enumerate(given):
            spot = self._command(each) if each.node.kind() == "identifier" else None
            if spot and (parameter := self._values.parameter(call, position)):
                self._handed[parameter.spot] = spot

    def _executable(self, call: Code) -> str | None:
        """The description given to `command`, which then names another program and returns the parent."""
        return next((self._values.string(each) for each in call.arguments[1:]), None)

    def _command(self, code: Code) -> Spot | None:
        for _ in range(_MAX_LINKS):
            value = self._values.of(code)
            if isinstance(value, Foreign):
                return _PROGRAM if re.fullmatch(_PACKAGES, value.package) else None
            if value is None or (value := self._values.own(value)) is None:
                return None
            maker, called = js.callee(value.node), js.method_call(value.node)
            if maker is None:
                return self._parameter(value)
            if self._makes_command(value.at(maker)):
                node = self._nodes[value.spot]
                node.line = line_of(maker)
                for name in js.arguments(value.node)[:1]:
                    node.name = self._values.string(value.at(name))
                return value.spot
            if called and called[1].text() == "command" and self._executable(value) is None:
                return value.spot
            if returned := self._values.returned(value):
                code = returned
            elif called:
                code = value.at(called[0])
            else:
                return None
        return None

    def _makes_command(self, code: Code) -> bool:
        value = self._values.of(code)
        if not isinstance(value, Foreign) or not re.fullmatch(_PACKAGES, value.package):
            return False
        return value.name in ("Command", "createCommand")

    def _parameter(self, code: Code) -> Spot | None:
        if not js.is_parameter(code.node):
            return None
        if (field_text(code.node, "pattern") or code.node.text()) in ("program", "cli", "commander"):
            self._handed.setdefault(code.spot, _PROGRAM)
        return code.spot

    def _words(self, spot: Spot) -> str:
        """The words that call a command. Empty unless it is seen to hang from a program."""
        words: list[str] = []
        for _ in range(_MAX_LINKS):
            node = self._nodes[spot]
            if spot in self._handed:
                spot = self._handed[spot]
            elif node.parent is None:
                return " ".join(words) if spot in self._roots else ""
            elif not node.name or not node.name.strip():
                return ""
            else:
                words.insert(0, node.name.split()[0])
                spot = node.parent
        return ""
