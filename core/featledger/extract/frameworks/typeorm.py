"""TypeORM: `@Entity` classes and entity schemas."""

import re
from collections.abc import Iterator

from featledger.curate.source import field_text
from featledger.extract.codebase import Codebase
from featledger.extract.finds import Model
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Foreign
from featledger.extract.languages.javascript.values import Values

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def find(codebase: Codebase) -> Iterator[Model]:
    values = Values(codebase)
    for source in codebase.parsed(*js.SUFFIXES, mentioning=r"\bEntity(?:Schema)?\b\s*[(<]"):
        for node in source.nodes("call_expression", "new_expression"):
            called = js.callee(node)
            if not called or "Entity" not in called.text():
                continue
            maker, first = values.of(Code(source.name, called)), next(iter(js.arguments(node)), None)
            given = values.own(Code(source.name, first)) if first else None
            line, name, table = js.line_of(node), None, None
            if maker == Foreign("typeorm", "Entity") and (above := node.ancestors()[1:]):
                name = field_text(above[0].field("declaration") or above[0], "name")
                table = values.string(given) or values.string(values.member(given, "name"))
            elif maker == Foreign("typeorm", "EntitySchema"):
                name = values.string(values.member(given, "name"))
                table = values.string(values.member(given, "tableName"))
            if name:
                yield Model(
                    file=source.name, line=line, name=name, table=table or _WORD_START.sub("_", name).lower()
                )
