"""An item's steps and verification fields, sorted into one command and prose."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from featledger.ledger.cwd import in_own_folders
from featledger.ledger.vocabulary import FIELDS, Roles, fold, names
from featledger.model.items import Doubt
from featledger.shell.doubt import may_be_command, may_be_prose
from featledger.shell.join import join_commands
from featledger.shell.prose import is_command

CONFIRMED_KEY = "confirmed_command"  # repeats a text that could be prose, once a person has said it is none

_COMMAND_MEMBERS = {*FIELDS["command"], *names("run script required automated")}
# A closed list, because such objects also hold results and dates, which must stay out of the spec.
_SHOWN_MEMBERS = {
    *_COMMAND_MEMBERS,
    *FIELDS["title"],
    *FIELDS["description"],
    *FIELDS["steps"],
    *names("text step action criterion check checks expect expected assertions manual method file pattern"),
    *names("given when then"),
}

_Test = Callable[[str, bool], bool]


class Checks(NamedTuple):
    steps: tuple[str, ...]
    command: str | None
    command_key: str | None
    doubt: Doubt | None = None
    unsure: str = ""


def read_checks(fields: Mapping[str, Any], roles: Roles) -> Checks:
    """Sorts the fields. A text that could be a command or prose is `unsure` until it is confirmed."""
    keys = roles.get("command", ()) + roles.get("verification", ())
    if not keys:
        return Checks(tuple(_steps(fields, roles)), None, None)
    # The short way to the same answer for one text that is plainly a command.
    is_lone = len(keys) == 1 and type(text := fields[keys[0]]) is str and is_command(text, "command" in roles)
    if is_lone and not may_be_prose(command := text.strip()):
        return Checks(tuple(_steps(fields, roles)), command, keys[0])
    checks, parts = _sort(fields, roles, is_command)
    if checks.command:
        if not any(map(may_be_prose, parts)):
            return checks
        if fields.get(CONFIRMED_KEY) == checks.command:
            return checks._replace(doubt=Doubt.CONFIRMED)
        return checks._replace(command=None, doubt=Doubt.LIKE_COMMAND, unsure=checks.command)
    hopeful, _ = _sort(fields, roles, _is_or_may_be_command)
    if hopeful.command and fields.get(CONFIRMED_KEY) == hopeful.command:
        return hopeful._replace(doubt=Doubt.CONFIRMED)
    if hopeful.command:
        return checks._replace(doubt=Doubt.LIKE_PROSE, unsure=hopeful.command)
    return checks


def is_unsure(text: str) -> bool:
    """Whether a text that is given as a command could as well be prose."""
    return may_be_prose(text) if is_command(text, True) else may_be_command(text, True)


def _is_or_may_be_command(text: str, named: bool) -> bool:
    return is_command(text, named) or may_be_command(text, named)


def _sort(fields: Mapping[str, Any], roles: Roles, test: _Test) -> tuple[Checks, list[str]]:
    """The checks if `test` tells commands from prose, and the texts that the command is joined from."""
    steps = _steps(fields, roles)
    parts: list[str] = []
    command = command_key = None
    named = roles.get("command", ())
    for key in named + roles.get("verification", ()):
        value = fields[key]
        commands = [] if parts else _commands(value, key in named, test)
        if commands:
            parts, command, command_key = commands, join_commands(in_own_folders(value, commands)), key
        if not (commands and isinstance(value, str)):
            steps += [line for line in prose(value) if line not in commands]
    return Checks(tuple(steps), command, command_key), parts


def _steps(fields: Mapping[str, Any], roles: Roles) -> list[str]:
    steps = []
    for key in roles.get("steps", ()):
        steps += prose(fields[key])
    return steps


def command_member(check: Mapping[str, Any]) -> str | None:
    """The key of the command in an object such as {"command": ..., "expected": ...}."""
    return next((key for key, value in check.items() if value and fold(key) in _COMMAND_MEMBERS), None)


def _commands(value: Any, named: bool, test: _Test) -> list[str]:
    """The commands in a value, or none unless every part is one: half a list proves half the item."""
    if isinstance(value, str):
        return [value.strip()] if test(value, named) else []
    if isinstance(value, dict):
        key = command_member(value)
        return [] if key is None else _commands(value[key], named or fold(key) in FIELDS["command"], test)
    commands = []
    for part in value if isinstance(value, list) else ():
        if found := _commands(part, named, test):
            commands += found
        elif part and str(part).strip():
            return []
    return commands


def is_shown(member: str) -> bool:
    return fold(member) in _SHOWN_MEMBERS


def prose(value: Any) -> list[str]:
    if isinstance(value, str):
        lines = [value.strip()]
    elif isinstance(value, list):
        try:
            lines = list(map(str.strip, value))
        except TypeError:
            lines = [part.strip() if isinstance(part, str) else "; ".join(prose(part)) for part in value]
    elif isinstance(value, dict):
        lines = [line for key in value if is_shown(key) for line in prose(value[key])]
    else:
        return []
    return lines if all(lines) else list(filter(None, lines))
