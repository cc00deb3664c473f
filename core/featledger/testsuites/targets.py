"""Which tests a command names, from its words alone: the files may be long gone."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from featledger.shell.syntax import split_commands

TEST_FILE = re.compile(
    r"(?:^|[/._-])(?:tests?|specs?|e2e|cy|conftest|checks?|verify|smoke)[/._-]", re.IGNORECASE
)
_SOURCE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|sh|bash|bats|php)$")
_DOTTED = re.compile(r"\w+(?:\.\w+)*")
_NAME_FLAGS = ("-k", "-t", "-g", "-run", "--grep", "--testNamePattern", "--test-name-pattern")
_OTHER_FLAGS = ("-c", "--config", "--ignore", "--deselect", "--require", "--import", "--test", "--bin", "-p")
_READERS = ("grep", "rg", "test", "[", "[[", "cat", "ls", "ruff", "eslint", "mypy")


@dataclass(frozen=True, slots=True)
class Target:
    path: str  # a file, or a folder ("" is the root)
    names: tuple[str, ...] = ()  # the classes and function, as far as they are given
    flag: str = ""
    pattern: str = ""
    shared: bool = False  # a script that is told which check to make

    @property
    def is_file(self) -> bool:
        return _SOURCE.search(self.path) is not None

    def selects(self, file: str, test: Sequence[str]) -> bool:
        if tuple(test[: len(self.names)]) != self.names:
            return False
        if self.flag == "-k":
            text = " ".join((posixpath.basename(file), *test)).casefold()
            return any(
                all(_holds(term, text) for term in re.sub("[()]", "", option).split(" and "))
                for option in self.pattern.casefold().split(" or ")
            )
        if self.flag == "cargo":
            return self.pattern.rpartition("::")[2] in test[-1]
        if self.flag == "cargo --exact":
            return self.pattern.rpartition("::")[2] == test[-1]
        try:
            return re.search(self.pattern, " ".join(test)) is not None
        except re.error:
            return False


def _holds(term: str, text: str) -> bool:
    term = term.strip()
    return term[4:].strip() not in text if term.startswith("not ") else term in text


def targets_of(command: str) -> list[Target]:
    """A command that runs a whole suite or folder names no test."""
    targets: list[Target] = []
    folder = ""
    for quoted in split_commands(command):
        try:
            words = shlex.split(" ".join(quoted))
        except ValueError:
            continue
        if words[:1] == ["cd"]:
            folder = _within(folder, words[-1])
        elif words and words[0] not in _READERS:
            targets += _of_program(words, folder)
    return targets


def _of_program(words: list[str], folder: str) -> Iterator[Target]:
    words = [part for word in words for part in (word.split("=", 1) if word.startswith("-") else [word])]
    flag, pattern = next((pair for pair in pairwise(words) if pair[0] in _NAME_FLAGS), ("", ""))
    operands = [
        word
        for before, word in pairwise(["", *words])
        if not word.startswith("-") and before not in (*_NAME_FLAGS, *_OTHER_FLAGS)
    ]
    if operands[:2] == ["cargo", "test"]:
        flag = "cargo --exact" if "--exact" in words else "cargo"
        yield from (Target(folder, (), flag, name) for name in operands[2:])
        yield from (
            Target(_within(folder, f"tests/{b}.rs"))
            for a, b in pairwise(words)
            if a == "--test" and not operands[2:]
        )
        return
    if operands[:2] == ["go", "test"]:
        for package in (operands[2:] or ["."]) if pattern else ():
            yield Target(_within(folder, package.removesuffix("...")), (), flag, pattern.partition("/")[0])
        return
    files = []
    by_module = "unittest" in words or "manage.py" in words
    for word in operands:
        path, *names = word.partition("[")[0].split("::") if "::" in word else [re.sub(r":\d+$", "", word)]
        if by_module and not _SOURCE.search(word) and _DOTTED.fullmatch(word) and word != "test":
            modules = re.split(r"\.(?=[A-Z])", word, maxsplit=1)
            path, names = modules[0].replace(".", "/") + ".py", modules[1].split(".") if modules[1:] else []
        if _SOURCE.search(path) and (names or TEST_FILE.search(path)):
            files.append(Target(_within(folder, path), tuple(names), flag, pattern, word != words[-1]))
    yield from files
    if pattern and not files:
        folders = [word for word in operands[1:] if "/" in word] or ["."]
        yield from (Target(_within(folder, each), (), flag, pattern) for each in folders)


def _within(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined
