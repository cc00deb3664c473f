"""Text that could be a command or prose. It is not run until a person confirms it.

`is_command` decides where a text stands in an item's hash, so its answers are fixed. These rules mark the
doubtful texts on each side of it.
"""

import re
from functools import lru_cache
from itertools import pairwise

from featledger.model.regex import Regex
from featledger.shell import vocabulary as known
from featledger.shell.prose import MAX_LENGTH, has_prose_word, is_bare, names_program
from featledger.shell.tokens import split_commands

_COMPARISONS = {"=", "==", "===", "!=", "!==", "~=", "~"}
_INFLECTED = Regex(r"[a-z]{2,}(?:[^su]s|ed|ing|ly)")
# A quality that a command should have. Short words with these endings are more often nouns, as "client" is.
_ADJECTIVE = Regex(
    r"[a-z]{4,}(?:[^mn]ent|[^t]ant|[ai]ble|ous|ful|less|istic|atic|ative)|(?:un|in|non)?"
    r"(?:safe|valid|stable|atomic|secure|robust|silent|accurate|usable|intact|identical|equal|sound|broken)"
    r"|functional|operational|responsive|effective|alive|ready|okay|unique|present|absent|visible"
)
_SCORE = Regex(r"\d+/\d+")
_FILE = Regex(r"[^-].*/|\w\.\w|^\.$")
_MAY_DOUBT = re.compile(r" (?:[^\W\d_]{2,}+|[=!~]++|\d++/\d++)(?![^\s;&|)])")
# Their operands are patterns, expressions or file names, so no word among them is odd.
_TAKE_ANY_WORD = known.TAKE_TEXT | {
    "expr",
    "sed",
    "awk",
    "jq",
    "yq",
    "tr",
    "find",
    "cd",
    "mkdir",
    "cp",
    "mv",
    "diff",
}
# The word after one of these is a name.
_BEFORE_A_NAME = {"run", "exec", "workspace", "npx", "bunx", "uvx", "install", "get", "manage.py", "artisan"}


@lru_cache(maxsize=32_768)
def may_be_prose(command: str) -> bool:
    """Whether text that `is_command` may instead say what a command does: `python export.py writes a.csv`."""
    return bool(_MAY_DOUBT.search(command)) and any(map(_has_remark, split_commands(command.strip())))


def may_be_command(text: str, named: bool) -> bool:
    """Whether text may be a command with plain words for arguments: `scripts/digest.sh sync inbox`."""
    first = text.lstrip()[:1]
    if len(text) > MAX_LENGTH or first.isupper() or not first.isascii():
        return False
    parts = split_commands(text.strip())
    return bool(parts) and all(
        names_program(program, arguments, named) and not has_prose_word(program, arguments)
        for program, *arguments in parts
    )


def _has_remark(words: list[str]) -> bool:
    launched = (word for before, word in pairwise(words) if before in ("run", "exec"))
    if not _TAKE_ANY_WORD.isdisjoint((words[0], *launched)) or "--exact" in words:
        return False
    for at, (before, word, after) in enumerate(zip(words, words[1:], [*words[2:], ""], strict=False)):
        if word in _COMPARISONS or word in known.OUTCOMES or _SCORE.fullmatch(word):
            return True
        if word.isdigit() and after in ("tests", "test") and not before.startswith("-") and at:
            return True
        if not is_bare(word) and word != "exit":
            continue
        has_object = bool(after) and not after.startswith("-")
        is_verb = bool(_INFLECTED.fullmatch(word))
        if word in known.COMMON_NAMES or (before == "test" and not has_object):
            continue
        if before in _BEFORE_A_NAME or before in known.TEXT_FLAGS:
            continue
        if before.startswith("-") or (at == 0 and not _FILE.search(before)):
            is_odd = before in ("--help", "--version") or (has_object and (is_verb or word == "exit"))
            is_odd = is_odd and after not in known.SUBCOMMANDS and after not in known.PROGRAMS
        else:
            is_odd = is_verb or bool(_ADJECTIVE.fullmatch(word))
            is_odd = is_odd or (has_object and after not in known.PROGRAMS)
        if is_odd:
            return True
    return False
