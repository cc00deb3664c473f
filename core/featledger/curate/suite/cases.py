"""A test as its source shows it, and what each runner's rules must say."""

import posixpath
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ast_grep_py import SgNode

from featledger.curate.source import folders_above

# Stands for the part of a title that is only known at run time.
HOLE = "…"

_BEFORE_A_TEST = ("comment", "line_comment", "block_comment", "attribute_item")
_MOST_FILES_LISTED = 5


@dataclass(eq=False, slots=True)
class File:
    name: str  # relative to the root
    runner: str
    folder: str  # where its runner starts; "" is the root
    launch: str  # the command up to its first selector, in the project's own way
    header: str  # its docstring and opening comments
    cases: list["Case"] = field(default_factory=list)

    @property
    def local(self) -> str:
        """The name as seen from `folder`."""
        name = self.name.removeprefix(f"{self.folder}/") if self.folder else self.name
        return f"./{name}" if name.startswith("-") else name


@dataclass(frozen=True, eq=False, slots=True)
class Case:
    """One test in the source, however many times it is parametrised."""

    file: File
    path: tuple[str, ...]  # its classes, describe blocks or modules, then its own name
    about: str  # its docstring and the comments right above it
    section: str  # what its groups, or the last heading comment, say
    body: str

    @property
    def name(self) -> str:
        return self.path[-1]


class Runner(NamedTuple):
    # The shell words that select these cases, given all the files that the same command could reach.
    selectors: Callable[[Sequence[Case], Sequence[File]], list[str]]
    # The reverse: what these arguments select when run in a folder.
    select: Callable[[Sequence[str], str, Sequence[File]], list[Case]]


class CannotTell(Exception):
    """The command selects by something that only a run would show."""


def by_file(cases: Iterable[Case]) -> dict[File, list[Case]]:
    grouped: dict[File, list[Case]] = {}
    for case in cases:
        grouped.setdefault(case.file, []).append(case)
    return grouped


def are_whole_files(cases: Iterable[Case]) -> bool:
    return all(len(chosen) == len(file.cases) for file, chosen in by_file(cases).items())


def filled_folder(cases: Sequence[Case], files: Sequence[File]) -> str | None:
    """The folder that stands for many whole files, if it holds no other tests."""
    chosen = by_file(cases)
    if len(chosen) <= _MOST_FILES_LISTED or not are_whole_files(cases):
        return None
    folder = posixpath.commonpath([file.local for file in chosen])
    others = (file for file in files if file not in chosen)
    return None if not folder or any(is_within(file.local, folder) for file in others) else f"{folder}/"


def resolve(folder: str, path: str) -> str:
    name = posixpath.normpath(posixpath.join(folder, path))
    return "" if name == "." else name


def is_within(name: str, path: str) -> bool:
    return name == path or path in folders_above(name)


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


def lines_above(node: SgNode) -> tuple[str, str]:
    """The comments and attributes that touch a node, and those set apart above it, which are a heading."""
    touching: list[str] = []
    apart: list[str] = []
    while (before := node.prev()) and before.kind() in _BEFORE_A_TEST:
        is_apart = apart or node.range().start.line - before.range().end.line > 1
        (apart if is_apart else touching).insert(0, before.text())
        node = before
    return "\n".join(touching), "\n".join(apart)


def opening_comments(tree: SgNode) -> str:
    comments = []
    for node in tree.children():
        if "comment" not in node.kind():
            break
        comments.append(node.text())
    return "\n".join(comments)
