"""Which tests a command names, from its words alone: the files may be long gone."""

import re
from collections.abc import Iterable
from itertools import pairwise

from featledger.shell.script import Command, commands, parse
from featledger.source.paths import resolve
from featledger.testsuites.arguments import SOURCE_FILE, Target
from featledger.testsuites.file_kinds import is_test_file
from featledger.testsuites.runner import all_runners, call_of

_OTHER_FLAGS = ("-c", "--config", "--ignore", "--deselect", "--require", "--import", "--test", "--bin", "-p")
_READERS = ("grep", "rg", "test", "[", "[[", "cat", "ls", "ruff", "eslint", "mypy")


def targets_of(text: str) -> list[Target]:
    """The tests that a command names. One that runs a whole suite or folder names none."""
    runs = (each for each in commands(parse(text)) if each.words and each.words[0] not in ("cd", *_READERS))
    return [target for command in runs for target in _targets(command)]


def _targets(command: Command) -> Iterable[Target]:
    # The runner may hide behind a script, such as `npm test`, so any runner's name flag counts.
    flags = {flag: runner for runner in all_runners().values() for flag in runner.name_flags}
    words = [part for word in command.words for part in (word.split("=", 1) if word[:1] == "-" else [word])]
    operands = [
        word
        for before, word in pairwise(["", *words])
        if not word.startswith("-") and before not in (*flags, *_OTHER_FLAGS)
    ]
    whole = Target(resolve("", command.folder))
    if named := next((pair for pair in pairwise(words) if pair[0] in flags), None):
        whole = whole._replace(pattern=named[1], matches=flags[named[0]].matches)
    if call := call_of(command, aliases=True):
        own = [word for word in operands if word in call.arguments and word != call.runner.subcommand]
        if (targets := call.runner.targets(words, own, whole)) is not None:
            return targets
    files = []
    for word in operands:
        path, *names = word.partition("[")[0].split("::") if "::" in word else [re.sub(r":\d+$", "", word)]
        if SOURCE_FILE.search(path) and (names or is_test_file(path)):
            files.append(whole.at(path)._replace(names=tuple(names), shared=word != words[-1]))
    if files or not whole.pattern:
        return files
    return map(whole.at, [word for word in operands[1:] if "/" in word] or ["."])
