"""What the adapter of a test runner offers: find, select, run and read.

To add a runner, put one module in `runners/` whose `RUNNER` is an instance of a subclass of `Runner`,
and have its results written down by a reporter in `reporters/`.
Judging a check loads every adapter, so one imports ast-grep only for its types.
"""

import pkgutil
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import NamedTuple

from featledger.shell.launchers import unwrap
from featledger.shell.script import Command, commands, fails_with_any_part, parse
from featledger.source.trees import Source, Sources
from featledger.testsuites import runners
from featledger.testsuites.arguments import CannotTell, Target, search_names
from featledger.testsuites.batch.merger import Merger
from featledger.testsuites.cases import Case, File
from featledger.testsuites.named import Name, named_files, names_in_pattern, option_values
from featledger.testsuites.results import TestResult

_PREPARES = ("cd", "export", "source", ".")


class Runner:
    """Only `name` has no default. Its patterns are regular expressions."""

    name: str  # of its program

    # Find: the tests in a source file.

    languages: tuple[str, ...] = ()  # as ast-grep names them
    definitions: tuple[str, ...] = ()  # the kinds of node that define a function or a class
    files = "(?!)"  # the names of its test files
    skip_mark = "(?!)"
    focus_mark = "(?!)"  # skips all the other tests in its file

    def claim(self, sources: Sources, name: str, text: str) -> tuple[int, ...]:
        """How surely a test file is this runner's. The greatest claim wins, and () is none."""
        return (1,)

    def locate(self, sources: Sources, source: Source) -> File | None:
        """Where and how the project runs a file that this runner claimed."""
        return None

    def find(self, file: File, source: Source) -> Iterable[Case]:
        """The tests in a syntax tree, which may be that of an old version."""
        return ()

    def relaunch(self, sources: Sources, file: File, folder: str, launcher: Sequence[str]) -> str | None:
        """A located file's launch, where the project calls the runner from `folder` with these words."""
        return file.launch if folder == file.folder else None

    def other_launches(self, sources: Sources, file: File) -> Iterable[str]:
        """What to try where a located file's own launch does not work."""
        return ()

    def listing(self, files: Sequence[File], scope: Sequence[str] | None) -> str | None:
        """The call that reports these files' tests and runs none. A `scope` means the whole suite."""
        return None

    def worth_listing(self, files: Sequence[File]) -> Sequence[File]:
        """Those of the files that can be listed for much less than a run of them costs."""
        return files

    def path_of(self, id: str) -> tuple[str, ...]:
        """A listed test's groups and name. () for what is no test."""
        return tuple(id.split(" > "))

    def settings(self, sources: Sources, file: File) -> str:
        """The text of the files that decide which tests the runner collects."""
        return ""

    # Select: from tests to arguments, and back.

    family = ""  # runners of one family run each other's files
    name_flags: tuple[str, ...] = ()  # the options that pick tests by name

    def selectors(self, cases: Sequence[Case], files: Sequence[File]) -> list[str]:
        """The shell words that select these cases, given all the files that the command could reach."""
        raise NotImplementedError

    def call(self, launch: str, cases: Sequence[Case], files: Sequence[File]) -> str:
        """The command that runs these cases from their folder."""
        return " ".join([launch, *self.selectors(cases, files)])

    def sample(self, file: File, files: Sequence[File]) -> str:
        """A cheap call that shows whether the runner works."""
        return self.call(file.launch, file.cases[:1], files)

    def whole_suite(self, files: Sequence[File], scope: Sequence[str]) -> str:
        """The call that runs all these files. `scope` is how the project itself narrows such a call."""
        return self.call(files[0].launch, [case for file in files for case in file.cases], files)

    def select(self, arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
        """The cases that these arguments select when run in a folder."""
        raise CannotTell

    def targets(self, words: list[str], operands: list[str], whole: Target) -> Iterable[Target] | None:
        """What a call names, if not by file. `whole` is its folder, with any name filter that it has."""
        return None

    def matches(self, pattern: str, file: str, test: Sequence[str]) -> bool:
        """Whether the value of one of `name_flags` picks a test."""
        return search_names(pattern, file, test)

    # Run: knowing a call, and merging several.

    subcommand = ""  # the word without which the program runs no tests
    aliases: tuple[str, ...] = ()  # other programs, with their first word, that select tests alike
    list_flags: tuple[str, ...] = ()

    def only_lists(self, arguments: Sequence[str]) -> bool:
        return any(flag in arguments for flag in (*self.list_flags, "--version", "--help", "-h"))

    def runs_tests(self, arguments: Sequence[str]) -> bool:
        """Whether `subcommand` is the program's own, and no argument of another, as in `go run . test`."""
        for before, word in pairwise(["", *arguments]):
            if self.subcommand in ("", word):
                return True
            if not word.startswith(("-", "+")) and not before.startswith("-"):
                return False
        return not self.subcommand

    def merger(self) -> Merger | None:
        return None

    # Read: the results. They come from the runner's reporter in `reporters/`.

    summary = "(?!)"  # its closing counts, or its words for no tests; read only where no report came
    unreported = ""  # what to do if `summary` counts no test, where some may yet have run
    missing: tuple[tuple[str, str], ...] = ()  # lines that blame the machine, each with our words for it

    def named(self, arguments: Sequence[str], cwd: str, command: str) -> Iterator[Name]:
        """What a reported run was asked for by name. `command` is the whole check."""
        patterns = option_values(arguments, self.name_flags)
        for pattern in patterns:
            yield from names_in_pattern(pattern, self.reported_titles)
        yield from named_files(arguments, cwd, command, filtered=bool(patterns))

    def reported_titles(self, test: TestResult) -> list[str]:
        """A test's own title, then each text in which some version of the runner looks for a pattern."""
        titles = test.id.split(" > ")
        return [*reversed(titles), test.id, " ".join(titles), test.labels]

    def counts(self, summary: str) -> list[tuple[str, int]]:
        """Each word of a match of `summary`, with its number."""
        return [(word, int(number)) for number, word in re.findall(r"\b(\d{1,9}) ([a-z]++)", summary)]


class Call(NamedTuple):
    runner: Runner
    arguments: tuple[str, ...]
    command: Command


@cache
def all_runners() -> dict[str, Runner]:
    """The adapters in `runners/`, by name. A module whose name starts with _ only serves them."""
    names = [module.name for module in pkgutil.iter_modules(runners.__path__) if module.name[0] != "_"]
    found = [import_module(f"{runners.__name__}.{name}").RUNNER for name in names]
    return {runner.name: runner for runner in found}


def call_of(command: Command, *, aliases: bool = False) -> Call | None:
    """The call of a runner that a simple command is, behind any launchers."""
    command = unwrap(command)
    program, arguments = command.words[0], command.words[1:]
    for runner in all_runners().values():
        if program == runner.name and runner.runs_tests(arguments):
            return Call(runner, arguments, command)
        if aliases and " ".join(command.words[:2]) in runner.aliases:
            return Call(runner, arguments[1:], command)
    return None


def direct_commands(text: str) -> list[Command]:
    """The commands that do more than prepare the next, if the failure of each would be that of the whole."""
    script = parse(text)
    found = commands(script) if fails_with_any_part(script) else []
    return [command for command in found if command.words and command.words[0] not in _PREPARES]
