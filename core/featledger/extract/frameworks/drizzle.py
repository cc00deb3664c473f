"""Drizzle: tables, made directly, in a schema, or by a creator that adds a prefix."""

import re
from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Model
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Foreign
from featledger.extract.languages.javascript.scopes import parameters
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import field_text, line_of, parts

_MAKER = re.compile(r"(?:pg|mysql|sqlite|singlestore|gel|mssql|cockroach)(Table|TableCreator|Schema)")


def find(codebase: Codebase) -> Iterator[Model]:
    values = Values(codebase)
    for source in codebase.parsed(*js.SUFFIXES, mentioning=r"drizzle-orm/\w+-core|= *create\w*Table\("):
        for node in source.nodes("variable_declarator"):
            call = node.field("value")
            while call and (link := js.method_call(call)) and link[1].text() == "enableRLS":
                call = link[0]
            if call and (table := _table(values, Code(source.name, js.unwrap(call)))):
                yield Model(file=source.name, line=line_of(node), name=field_text(node, "name"), table=table)


def _table(values: Values, call: Code) -> str | None:
    called, given = js.callee(call.node), js.arguments(call.node)
    if not called or len(given) < 2 or not (name := values.string(call.at(given[0]))):
        return None
    if _kind(values, call.at(called)) == "Table":
        return name
    link = js.method_call(call.node)
    made = values.own(call.at(link[0] if link and link[1].text() == "table" else called))
    if made is None or (maker := js.callee(made.node)) is None:
        return None
    kind = _kind(values, made.at(maker))
    if kind == "TableCreator" and js.arguments(made.node):
        return _renamed(values, made.at(js.arguments(made.node)[0]), name)
    return name if kind == "Schema" else None


def _kind(values: Values, code: Code) -> str | None:
    value = values.of(code)
    found = _MAKER.fullmatch(value.name) if isinstance(value, Foreign) else None
    return found[1] if found else None


def _renamed(values: Values, function: Code, name: str) -> str:
    """A table's name after its creator's template, or as written where that cannot be read."""
    body, taken = function.node.field("body"), parameters(function.node)
    template = body.find(kind="template_string") if body else None
    if not template or not taken:
        return name
    hole, pieces = taken[0].text().partition(":")[0], list[str | None]()
    for part in parts(template):
        if inner := parts(part):
            pieces.append(name if inner[0].text() == hole else values.string(function.at(inner[0])))
        else:
            pieces.append(part.text())
    return name if None in pieces else "".join(filter(None, pieces))
