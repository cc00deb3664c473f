"""TypeORM: `@Entity` classes and entity schemas."""

from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Model
from featledger.extract.languages.inflection import underscore
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Foreign
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import field_text, line_of


def find(codebase: Codebase) -> Iterator[Model]:
    values = Values(codebase)
    for source in codebase.parsed(*js.SUFFIXES, mentioning=r"\bEntity(?:Schema)?\b\s*[(<]"):
        for node in source.nodes("call_expression", "new_expression"):
            called = js.callee(node)
            if not called or "Entity" not in called.text():
                continue
            maker, first = values.of(Code(source.name, called)), next(iter(js.arguments(node)), None)
            given = values.own(Code(source.name, first)) if first else None
            line, name, table = line_of(node), None, None
            if maker == Foreign("typeorm", "Entity") and (above := node.ancestors()[1:]):
                name = field_text(above[0].field("declaration") or above[0], "name")
                table = values.string(given) or values.string(values.member(given, "name"))
            elif maker == Foreign("typeorm", "EntitySchema"):
                name = values.string(values.member(given, "name"))
                table = values.string(values.member(given, "tableName"))
            if name:
                yield Model(file=source.name, line=line, name=name, table=table or underscore(name))
