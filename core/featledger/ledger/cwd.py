"""The folder that an item names for its command."""

import posixpath
import shlex
from collections.abc import Mapping
from typing import Any

from featledger.ledger.vocabulary import FIELDS, Roles, fold, names

# On an item, the shorter names may as well mean the folder of its work.
_BESIDE_A_COMMAND = (*FIELDS["cwd"], *names("dir directory folder"))


def read_cwd(fields: Mapping[str, Any], roles: Roles, command_key: str | None) -> str:
    """The folder named beside the command, or else on the item. Empty if there is none, or no command."""
    if command_key is None:
        return ""
    check = fields[command_key]
    if isinstance(check, (dict, list)):
        inner = {_beside(part) for part in (check if isinstance(check, list) else [check]) if part}
        if len(inner) == 1 and (only := inner.pop()):
            return only
    for key in roles.get("cwd", ()):
        if folder := _folder(fields[key]):
            return folder
    return ""


def in_own_folders(check: Any, commands: list[str]) -> list[str]:
    """The commands of a list, each after a `cd` if they name different folders."""
    folders = differing_folders(check)
    if len(folders) != len(commands):
        return commands
    return [
        f"cd {shlex.quote(folder)} && {command}" if folder else command
        for folder, command in zip(folders, commands, strict=True)
    ]


def differing_folders(check: Any) -> list[str]:
    """The folder of each command in a list. Empty if they all have the same."""
    folders = [_beside(part) for part in check if part] if isinstance(check, list) else []
    return folders if len(set(folders)) > 1 else []


def _beside(check: Any) -> str:
    members = check.items() if isinstance(check, dict) else ()
    return next((_folder(value) for key, value in members if fold(key) in _BESIDE_A_COMMAND), "")


def _folder(value: Any) -> str:
    written = value.strip().replace("\\", "/") if isinstance(value, str) else ""
    return written and posixpath.normpath(written)
