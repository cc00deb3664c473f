"""An item's steps and verification fields, sorted into one command and prose."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from featledger.ledger.cwd import in_own_folders
from featledger.ledger.vocabulary import FIELDS, Roles, fold, names
from featledger.shell.prose import is_command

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
_CHANGES_THE_SHELL = re.compile(r"[;&|]|^(?:cd|pushd|export|unset|set|source|\.|exit|exec|\w+=\S*$)(?:\s|$)")
_NEEDS_OWN_LINES = re.compile(r"[\n#]|^\(")


class Checks(NamedTuple):
    steps: tuple[str, ...]
    command: str | None
    command_key: str | None


def read_checks(fields: Mapping[str, Any], roles: Roles) -> Checks:
    steps: list[str] = []
    command = command_key = None
    for key in roles.get("steps", ()):
        steps += prose(fields[key])
    named = roles.get("command", ())
    for key in named + roles.get("verification", ()):
        value = fields[key]
        if not command and isinstance(value, str) and is_command(value, key in named):
            command, command_key = value.strip(), key
            continue
        commands = [] if command else _commands(value, key in named)
        if commands:
            command, command_key = _join(in_own_folders(value, commands)), key
        shown_as_command = set(commands)
        steps += [line for line in prose(value) if line not in shown_as_command]
    return Checks(tuple(steps), command, command_key)


def command_member(check: Mapping[str, Any]) -> str | None:
    """The key of the command in an object such as {"command": ..., "expected": ...}."""
    return next((key for key, value in check.items() if value and fold(key) in _COMMAND_MEMBERS), None)


def _commands(value: Any, named: bool) -> list[str]:
    """The commands in a value, or none unless every part is one: half a list proves half the item."""
    if isinstance(value, str):
        return [value.strip()] if is_command(value, named) else []
    if isinstance(value, dict):
        key = command_member(value)
        return [] if key is None else _commands(value[key], named or fold(key) in FIELDS["command"])
    commands = []
    for part in value if isinstance(value, list) else ():
        if found := _commands(part, named):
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
        lines = [part.strip() if isinstance(part, str) else "; ".join(prose(part)) for part in value]
    elif isinstance(value, dict):
        lines = [line for key in value if is_shown(key) for line in prose(value[key])]
    else:
        return []
    return list(filter(None, lines))


def _join(commands: list[str]) -> str:
    return commands[0] if len(commands) == 1 else " && ".join(map(_isolate, commands))


def _isolate(command: str) -> str:
    """Wraps a command in a subshell, so that its `cd`, `;`, `||` or comment cannot reach the next."""
    if _NEEDS_OWN_LINES.search(command):
        return f"(\n{command}\n)"
    return f"({command})" if _CHANGES_THE_SHELL.search(command) else command
