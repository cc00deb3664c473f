"""Commands of Click, Typer and argparse, and Django's management commands."""

import re
from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Command
from featledger.extract.languages.python.program import Program, program_of
from featledger.extract.languages.python.values import (
    Attribute,
    Call,
    Class,
    Function,
    Value,
    docstring_summary,
    last_name,
)

_MANAGEMENT = re.compile(r"(?:^|/)management/commands/([a-z]\w*)\.py$")
_CLICK = ("click", "rich_click", "asyncclick")
_DEEPEST = 8

# By command or group: its group, and its word there, which is None where it cannot be known.
_Parents = dict[Call | Function, tuple[Value, str | None]]


def find(codebase: Codebase) -> Iterator[Command]:
    program = program_of(codebase)
    yield from _decorated(program)
    yield from _argparse(program)
    for name in codebase.files(".py"):
        match = _MANAGEMENT.search(name)
        if match and isinstance(command := program.outline(name).names.get("Command"), Class):
            yield _command([match[1]], command, program.text(program.member(command, "help")), match[1])


def _command(words: list[str], body: Function | Class, summary: str | None, handler: str = "") -> Command:
    doc = docstring_summary(summary or "") or body.doc
    return Command(
        file=body.file,
        line=body.line,
        words=" ".join(words),
        handler=handler or body.name,
        doc=doc,
        uses=body.uses,
    )


def _decorated(program: Program) -> Iterator[Command]:
    """The commands that Click's and Typer's decorators declare."""
    outlines = program.outlines(r"\.(?:command|group)\b|add_typer|add_command|Typer\(")
    parents: _Parents = {}
    commands: dict[Function, Call] = {}
    for body in (one for outline in outlines for one in outline.definitions if isinstance(one, Function)):
        for call, group, word in _declarations(program, body):
            parents[body] = group, word
            if call.name == "command":
                commands[body] = call
    for call in (call for outline in outlines for call in outline.calls):
        if call.name in ("add_typer", "add_command"):
            _attach(program, call, parents)
    for body, call in commands.items():
        if None not in (words := _words(body, parents)):
            yield _command(list(filter(None, words)), body, program.text(call.keywords.get("help")))


def _declarations(program: Program, body: Function) -> Iterator[tuple[Call, Value, str | None]]:
    """Each decorator that makes a function a command or a group, with its group and its word there."""
    for decorator in body.decorators:
        if last_name(decorator) not in ("command", "group"):
            continue
        call = decorator if isinstance(decorator, Call) else Call(decorator, [], {}, body.file, body.line)
        group = program.resolve(call.receiver)
        is_typer = "Typer" in program.kinds(group)
        if is_typer or _is_click(program, call):
            stem = body.name if is_typer else re.sub(r"_(?:command|cmd|group|grp)$", "", body.name)
            yield call, group, program.text(call.argument(0, "name", default=stem.lower().replace("_", "-")))


def _attach(program: Program, call: Call, parents: _Parents) -> None:
    for child in map(program.resolve, program.items(call.argument(0))):
        if isinstance(child, Call):
            own = child.argument(0, "name", default="")
        elif isinstance(child, Function):
            own = parents.get(child, (None, ""))[1]
        else:
            continue
        parents[child] = program.resolve(call.receiver), program.text(call.argument(1, "name", default=own))


def _words(command: Function, parents: _Parents) -> list[str | None]:
    words: list[str | None] = []
    walked: Value = command
    while isinstance(walked, Call | Function) and walked in parents and len(words) < _DEEPEST:
        group, word = parents[walked]
        if walked is not command and last_name(group) in _CLICK:
            break  # the outermost group is the program itself
        words.insert(0, word)
        walked = group
    return words


def _is_click(program: Program, call: Call) -> bool:
    """Whether a `command` decorator is a command line's, since chat bots have one too."""
    owner = program.resolve(call.receiver)
    if isinstance(owner, Function):
        return "group" in map(last_name, owner.decorators)
    is_flask = isinstance(call.receiver, Attribute) and call.receiver.name == "cli"
    return is_flask or bool(program.kinds(owner) & {*_CLICK, "Group", "AppGroup"})


def _argparse(program: Program) -> Iterator[Command]:
    calls = [call for outline in program.outlines(r"\.add_parser\(") for call in outline.calls]
    groups = {
        program.resolve(call.receiver)
        for call in calls
        if call.name == "add_subparsers" and isinstance(program.resolve(call.receiver), Call)
    }
    handlers: dict[Call, Function] = {}
    for call in calls:
        if call.name == "set_defaults" and isinstance(parser := program.resolve(call.receiver), Call):
            for handler in map(program.resolve, call.keywords.values()):
                if isinstance(handler, Function):
                    handlers[parser] = handler
    for call in calls:
        if call.name == "add_parser" and call not in groups and (words := _parser_words(program, call)):
            summary = program.text(call.keywords.get("help", call.keywords.get("description")))
            if call in handlers:
                yield _command(words, handlers[call], summary)
            else:
                yield Command(
                    file=call.file,
                    line=call.line,
                    words=" ".join(words),
                    doc=docstring_summary(summary or ""),
                )


def _parser_words(program: Program, parser: Value) -> list[str]:
    words: list[str] = []
    while isinstance(parser, Call) and parser.name == "add_parser" and len(words) < _DEEPEST:
        word = program.text(parser.argument(0, "name"))
        if word is None:
            return []
        words.insert(0, word)
        subparsers = program.resolve(parser.receiver)
        parser = program.resolve(subparsers.receiver) if isinstance(subparsers, Call) else None
    return words
