"""Joins commands into one. The text goes into items' hashes, so it must not change."""

from collections.abc import Sequence

from featledger.model.regex import Regex

_CHANGES_THE_SHELL = Regex(r"[;&|]|^(?:cd|pushd|export|unset|set|source|\.|exit|exec|\w+=\S*$)(?:\s|$)")
_NEEDS_OWN_LINES = Regex(r"[\n#]|^\(")


def join_commands(commands: Sequence[str]) -> str:
    """One command that passes only if each of these passes by itself. Empty if there are none."""
    return commands[0] if len(commands) == 1 else " && ".join(map(_isolate, commands))


def _isolate(command: str) -> str:
    """Wraps a command in a subshell, so that its `cd`, `;`, `||` or comment cannot reach the next."""
    if _NEEDS_OWN_LINES.search(command):
        return f"(\n{command}\n)"
    return f"({command})" if _CHANGES_THE_SHELL.search(command) else command
