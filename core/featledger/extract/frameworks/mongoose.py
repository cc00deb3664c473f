"""Mongoose: the models that are made from a schema."""

from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Model
from featledger.extract.languages.inflection import plural
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Foreign
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import line_of


def find(codebase: Codebase) -> Iterator[Model]:
    values = Values(codebase)
    for source in codebase.parsed(*js.SUFFIXES, mentioning=r"""["']mongoose["']"""):
        for node in source.nodes("call_expression", "new_expression"):
            called, given = js.callee(node), Code(source.name, node).arguments
            # With a name alone, the call only looks a model up.
            if not called or not called.text().endswith("model") or len(given) < 2:
                continue
            made_here = values.of(Code(source.name, called)) == Foreign("mongoose", "model")
            if made_here and (name := values.string(given[0])):
                table = _collection(values, given) or plural(name.lower())
                yield Model(file=source.name, line=line_of(node), name=name, table=table)


def _collection(values: Values, given: list[Code]) -> str | None:
    """The collection's name, from the model's third argument or else its schema's options."""
    if given[2:] and (named := values.string(given[2])):
        return named
    schema = values.own(given[1])
    if not schema or not (options := js.arguments(schema.node)[1:]):
        return None
    return values.string(values.member(values.own(schema.at(options[0])), "collection"))
