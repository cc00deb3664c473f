"""The `lint` setting: which command is for which file. Loaded on every call."""

import os
import re

FILE_VARIABLE = "FEATLEDGER_FILE"
# A pattern is one word. Without a `*` it needs a space after its colon, since `lint:css` may be a program.
_RULE = r"(?s)(?:([^\s:]*\*[^\s:]*|[^\s:]+(?=:\s)):)?\s*(.*)"
_NO_FILE = "(?!)"


def _split(entry: str) -> tuple[str, str]:
    found = re.fullmatch(_RULE, entry)
    assert found
    return found[1] or "*", found[2]


def rule_regex(entry: str) -> str:
    """A regular expression for the names, relative to the root, that the lint entry covers."""
    pattern, command = _split(entry)
    return pattern_regex(pattern) if command else _NO_FILE


def pattern_regex(pattern: str) -> str:
    from pathspec import GitIgnoreSpec

    try:
        compiled = GitIgnoreSpec.from_lines([pattern]).patterns[0]
    except (IndexError, ValueError):  # empty, or no pattern
        return _NO_FILE
    return compiled.regex.pattern if compiled.include and compiled.regex else _NO_FILE


def rule_command(entry: str) -> str:
    """The entry's command, with `{file}` as a variable so that a name is never read as code."""
    _, command = _split(entry)
    quoted = f'"${FILE_VARIABLE}"'
    command, count = re.subn(r"""(["']?)\{file\}\1""", quoted, command)
    return command if count else f"{command} {quoted}"


def linted_names(root: str, paths: tuple[str, ...], regexes: tuple[str, ...]) -> list[str]:
    """Those of the files that are in the project and that some entry is for."""
    names = (os.path.relpath(os.path.realpath(path), root) for path in paths if os.path.isfile(path))
    inside = (name for name in names if not name.startswith(("../", ".git/")))
    return [name for name in inside if any(re.search(regex, name) for regex in regexes)]
