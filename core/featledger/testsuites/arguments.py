"""Reading and writing a runner's arguments."""

import re
import shlex
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from featledger.source.paths import resolve

SOURCE_FILE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|sh|bash|bats|php)$")


class CannotTell(Exception):
    """The command selects by something that only a run would show."""


def search_names(pattern: str, file: str, test: Sequence[str]) -> bool:
    try:
        return re.search(pattern, " ".join(test)) is not None
    except re.error:
        return False


class Target(NamedTuple):
    """Tests as a command names them, whether or not they exist."""

    path: str  # a file, or a folder ("" is the root)
    names: tuple[str, ...] = ()  # the classes and function, as far as they are given
    pattern: str = ""
    matches: Callable[[str, str, Sequence[str]], bool] = search_names  # given the pattern, file and test
    shared: bool = False  # a script that is told which check to make

    @property
    def is_file(self) -> bool:
        return SOURCE_FILE.search(self.path) is not None

    def at(self, path: str) -> "Target":
        return self._replace(path=resolve(self.path, path))

    def selects(self, file: str, test: Sequence[str]) -> bool:
        return tuple(test[: len(self.names)]) == self.names and self.matches(self.pattern, file, test)


def split_options(
    arguments: Sequence[str], *, valued: Collection[str], harmless: str
) -> tuple[list[str], dict[str, list[str]]]:
    """The operands, and the values of the `valued` options. Any other option must match `harmless`."""
    operands: list[str] = []
    options: dict[str, list[str]] = {}
    words = iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if name in valued:
            options.setdefault(name, []).append(value if equals else next(words, ""))
        elif not word.startswith("-"):
            operands.append(word)
        elif word != "--" and not re.fullmatch(harmless, word):
            raise CannotTell
    return operands, options


def matcher(pattern: str, flags: int = 0) -> Callable[[str], object]:
    # A repeated group can take exponential time, and this runs while a person types.
    if re.search(r"(?<!\\)\)[*+{]", pattern):
        raise CannotTell
    try:
        return re.compile(pattern, flags).search
    except re.error as error:
        raise CannotTell from error


def any_of(patterns: Iterable[str]) -> str:
    unique = list(dict.fromkeys(patterns))
    return unique[0] if len(unique) == 1 else f"({'|'.join(unique)})"


def always_quoted(word: str) -> str:
    """A row of bare names would read back as prose."""
    quoted = shlex.quote(word)
    return f"'{word}'" if quoted == word else quoted
