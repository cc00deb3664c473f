"""yargs: commands given as arguments, as objects or as the modules of a folder."""

import posixpath
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Command
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Spot, Value
from featledger.extract.languages.javascript.handlers import Handler, read_handler
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import line_of

_IMPORTED = r"[\"']yargs(?:/yargs)?[\"']"
_MAX_NESTING = 8


class _Declared(NamedTuple):
    file: str
    line: int
    name: str | None
    doc: str
    handler: Handler | None
    builder: Spot | None
    within: list[Spot]  # the functions around the call, one of which may be its parent's builder


def find(codebase: Codebase) -> Iterator[Command]:
    if not any(codebase.files(*js.SUFFIXES, mentioning=_IMPORTED)):
        return
    values = Values(codebase)
    declared = [
        command
        for source in codebase.parsed(*js.SUFFIXES, mentioning=r"\.command(?:Dir)?\(")
        if "commander" not in source.text
        and any(word in source.text.lower() for word in ("yargs", "builder"))
        for call in source.nodes("call_expression")
        for command in _read(codebase, values, Code(source.name, call))
    ]
    builders = {command.builder: command for command in declared if command.builder}
    groups = {spot for command in declared for spot in command.within}
    for command in declared:
        only_groups = command.builder in groups and command.handler is None
        if not only_groups and (words := _words(command, builders)):
            handler = command.handler or Handler()
            yield Command(
                file=command.file,
                line=command.line,
                words=words,
                handler=handler.name,
                doc=command.doc or handler.doc,
                uses=handler.uses,
            )


def _words(command: _Declared | None, builders: dict[Spot, _Declared]) -> str:
    words: list[str] = []
    while command:
        if not command.name or len(words) > _MAX_NESTING:
            return ""
        words[:0] = command.name.split()[:1]
        command = next((builders[spot] for spot in command.within if spot in builders), None)
    return " ".join(word for word in words if word not in ("$0", "*"))


def _read(codebase: Codebase, values: Values, call: Code) -> Iterator[_Declared]:
    called = js.method_call(call.node)
    if not called or called[1].text() not in ("command", "commandDir") or not js.arguments(call.node):
        return
    given = call.arguments
    within = [call.at(above).spot for above in call.node.ancestors() if above.kind() in js.FUNCTIONS]
    place = call.at(called[1])
    modules: list[Value] = []
    if called[1].text() == "commandDir":
        if (relative := values.string(given[0])) is not None:
            folder = posixpath.normpath(posixpath.join(posixpath.dirname(call.file), relative))
            names = (name for name in codebase.files(*js.SUFFIXES) if posixpath.dirname(name) == folder)
            modules = [Code(source.name, source.tree) for source in map(codebase.parse, names) if source]
    elif len(given) == 1 and not values.strings(given[0]):
        modules = [values.of(each) for each in values.items(given[0])]
    else:
        name, doc, builder, handler = [*given, None, None, None][:4]
        module = values.of(builder) if builder and not handler else None
        module = values.member(module, "default") or module
        if found := values.member(module, "handler"):
            yield _declare(values, place, within, name, doc, values.member(module, "builder"), found)
        else:
            yield _declare(values, place, within, name, doc, builder, handler)
    for module in modules:
        member = partial(values.member, values.member(module, "default") or module)
        if isinstance(named := member("command"), Code):
            said = member("describe") or member("description") or member("desc")
            yield _declare(values, named, within, named, said, member("builder"), member("handler"))


def _declare(
    values: Values, place: Code, within: list[Spot], name: Value, doc: Value, builder: Value, handler: Value
) -> _Declared:
    built = values.own(builder) if isinstance(builder, Code) else None
    return _Declared(
        place.file,
        line_of(place.node),
        next(iter(values.strings(name)), None),
        (values.string(doc) or "").partition("\n")[0],
        read_handler(values, handler) if isinstance(handler, Code) else None,
        built.spot if built else None,
        within,
    )
