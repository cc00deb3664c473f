"""What a command's own words say about the test runners it calls."""

import re
from dataclasses import dataclass

from featledger.shell.syntax import mask_quotes, split_commands

_LAUNCHER = re.compile(
    r"npx|bunx|pnpm|yarn|exec|env|uvx?|poetry|pipenv|pdm|run|coverage|timeout|time|python[\d.]*+|-.*+|\d++s?|\w++=.*+"
)
_ALONE = {"pytest", "unittest", "jest", "vitest", "mocha"}
_WITH_WORD = {"playwright": "test", "cargo": "test", "go": "test", "node": "--test"}
_ONLY_LISTS = {
    "pytest": {"--collect-only", "--co", "--setup-plan", "--setup-only", "--fixtures"},
    "jest": {"--listTests"},
    "mocha": {"--dry-run"},
    "playwright": {"--list"},
    "cargo": {"--no-run", "--list"},
    "go": {"-list", "-c", "-count=0"},
}
_PREPARES = {"cd", "export", "source", "."}
# Under pipefail, neither && nor | loses a failure.
_LOSES_STATUS = re.compile(r"[;\n!]|\|\||(?<![&>])&(?![&>])")


@dataclass(frozen=True, slots=True)
class Call:
    runner: str
    arguments: list[str]

    @property
    def only_lists(self) -> bool:
        if self.runner == "vitest":
            return self.arguments[:1] == ["list"]
        return not _ONLY_LISTS.get(self.runner, set()).isdisjoint(self.arguments)


def direct_calls(command: str) -> list[Call]:
    """The runners called, if the command does nothing else and their failure would be its own."""
    if _LOSES_STATUS.search(mask_quotes(command.strip())):
        return []
    calls = [_call(words) for words in split_commands(command) if words[0] not in _PREPARES]
    return [call for call in calls if call] if all(calls) else []


def _call(words: list[str]) -> Call | None:
    for index, word in enumerate(words):
        name = word.strip("'\"").rpartition("/")[2]
        if not _LAUNCHER.fullmatch(name):
            rest = words[index + 1 :]
            return Call(name, rest) if name in _ALONE or _WITH_WORD.get(name) in rest else None
    return None
