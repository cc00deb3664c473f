"""Reading a command that does nothing but run named tests. Any word that we do not know rules it out."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from featledger.shell.script import commands, parse_plain
from featledger.testsuites.batch.merger import Merger, PlainCommand
from featledger.testsuites.runner import all_runners

_SETTING = re.compile(r"[A-Z_][A-Z\d_]*+=[\w./:,-]*+")
_FOLDER = re.compile(r"\w[\w./-]*+")
# The part of regular expressions that JavaScript and Python read alike, and match quickly.
_LITERAL = r"(?:[^\\^$.*+?()[\]{}|]|\\[ -/:-@\[-`{-~]|\.(?![*+?]))"
_CHOICE = rf"\((?:\?:)?{_LITERAL}++(?:\|{_LITERAL}++)*+\)"
_BRANCH = rf"\^?(?:{_LITERAL}|{_CHOICE})++(?:\.[*+](?:{_LITERAL}|{_CHOICE})*+)?\$?"
_PATTERN = re.compile(rf"{_BRANCH}(?:\|{_BRANCH})*+")
_LONGEST = 8000


def read_plain(text: str, root: Path) -> PlainCommand | None:
    if len(text) > _LONGEST or not (script := parse_plain(text)):
        return None
    *before, command = commands(script)
    moves = [each.words for each in before] == [("cd", command.folder)] and _FOLDER.fullmatch(command.folder)
    if (before and not moves) or not all(map(_SETTING.fullmatch, command.assignments)):
        return None
    folder, line = command.folder or ".", shlex.join(command.words)
    for runner in all_runners().values():
        if (merger := runner.merger()) and (launcher := merger.launcher(line, root / folder)):
            arguments = command.words[len(launcher.split()) :]
            return _plain(merger, folder, " ".join((*command.assignments, launcher)), arguments)
    return None


def _plain(merger: Merger, folder: str, launcher: str, arguments: Sequence[str]) -> PlainCommand | None:
    options, targets, patterns = [], [], []
    words = iter(arguments)
    for word in words:
        flag, equals, value = word.partition("=")
        if re.fullmatch(merger.options, word):
            options.append(word)
        elif flag in merger.pattern_flags and (not equals or flag.startswith("--")):
            patterns.append(value if equals else next(words, ""))
        elif target := merger.target(word):
            targets.append(target)
        else:
            return None
    if not targets or len(patterns) > 1 or not all(map(_is_simple, patterns)):
        return None
    plain = PlainCommand(merger, folder, launcher, tuple(options), tuple(targets), next(iter(patterns), None))
    return None if any(".." in file for file in plain.files) else plain


def _is_simple(pattern: str) -> bool:
    # The runners would read a leading dash as an option, and some patterns as numbers.
    return bool(_PATTERN.fullmatch(pattern)) and not re.fullmatch(r"-.*|[\d.ex ]+", pattern)
