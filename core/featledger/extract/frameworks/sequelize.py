"""Sequelize: models made by `define`, and by `init` on a class."""

from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Model
from featledger.extract.languages.inflection import plural, underscore
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import field_text, line_of


def find(codebase: Codebase) -> Iterator[Model]:
    values = Values(codebase)
    for source in codebase.parsed(*js.SUFFIXES, mentioning=r"[sS]equelize"):
        for node in source.nodes("call_expression"):
            link = js.method_call(node)
            if link and link[1].text() in ("define", "init"):
                yield from _model(values, Code(source.name, node), link[0].text(), link[1].text())


def _model(values: Values, call: Code, owner: str, method: str) -> Iterator[Model]:
    given = call.arguments
    if len(given) < 2:
        return
    options = values.own(given[-1]) if method == "init" or given[2:] else None
    settings = js.properties(options.node) if options else {}
    if method == "define":
        typed = owner.lower().endswith("sequelize") or any(
            {"DataTypes", "Sequelize", "type"}.intersection(js.names_used(column))
            for column in js.properties(given[1].node).values()
        )
        name = values.string(given[0]) if typed else None
    elif "sequelize" in settings:
        if owner in ("this", "super"):
            classes = (each for each in call.node.ancestors() if each.kind() in js.CLASSES)
            owner = next((field_text(each, "name") for each in classes), "")
        name = values.string(values.member(options, "modelName")) or owner
    else:
        return
    if name:
        on = {key for key, value in settings.items() if value.text() == "true"}
        usual = underscore(plural(name)) if "underscored" in on else plural(name)
        table = values.string(values.member(options, "tableName"))
        table = table or (name if "freezeTableName" in on else usual)
        yield Model(file=call.file, line=line_of(call.node), name=name, table=table)
