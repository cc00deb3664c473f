"""Tests as their source shows them, and the files that hold them."""

import posixpath
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from featledger.source.paths import is_within

# Stands for the part of a title that is only known at run time.
HOLE = "…"
_MOST_FILES_LISTED = 5


@dataclass(eq=False, slots=True)
class File:
    name: str  # relative to the root
    runner: str
    folder: str = ""  # where its runner starts; "" is the root
    launch: str = ""  # the command up to its first selector, in the project's own way
    header: str = ""  # its docstring and opening comments
    modules: tuple[str, ...] = ()  # what its place in the project adds to each test's path
    cases: list["Case"] = field(default_factory=list)
    loads_all: bool = False  # its runner loads the other files too, whichever it is given
    build: str = ""  # the command that compiles it, with which `launch` then starts
    output: str = ""  # the compiled file, from the root

    @property
    def run_name(self) -> str:
        """The file that its runner loads, from the root."""
        return self.output or self.name

    @property
    def local(self) -> str:
        """`run_name` as seen from `folder`."""
        name = self.run_name.removeprefix(f"{self.folder}/") if self.folder else self.run_name
        return f"./{name}" if name.startswith("-") else name


@dataclass(frozen=True, eq=False, slots=True)
class Case:
    """One test in the source, however many times it is parametrised."""

    file: File
    path: tuple[str, ...]  # its classes, describe blocks or modules, then its own name
    about: str  # its docstring and the comments right above it
    section: str  # what its groups, or the last heading comment, say
    body: str
    lines: tuple[range, ...] = ()  # of each of its groups, then its own, from 0
    collected: bool = True  # False if it is written like a test, but the runner may not run it

    @property
    def name(self) -> str:
        return self.path[-1]


def in_folder(folder: str, command: str) -> str:
    """The command as it is written from the root."""
    folder = f"./{folder}" if folder.startswith("-") else folder
    return f"cd {shlex.quote(folder)} && {command}" if folder else command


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
