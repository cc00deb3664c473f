"""What a runner's adapter needs to merge many plain commands into one run, and what that run shows."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from featledger.process.command import Outcome


@dataclass(frozen=True, slots=True)
class Plain:
    """A command that does nothing but run named tests."""

    merger: "Merger"
    folder: str  # where it runs, from the root
    launcher: str  # shell text: up to and including the runner's name
    options: tuple[str, ...]
    targets: tuple[str, ...]  # files, each perhaps with ::names
    pattern: str | None = None  # picks tests by title

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(target.partition("::")[0] for target in self.targets))


@dataclass(frozen=True, slots=True)
class Passed:
    tests: Sequence[str]  # that passed
    skipped: int
    seconds: float  # its tests, and its share of the run's start
    seconds_alone: float  # a high guess at what its own command would take


@dataclass(frozen=True, slots=True)
class Showing:
    passed: Mapping[Plain, Passed] = field(default_factory=dict)
    again: Sequence[Plain] = ()  # others spoiled the run, so these may be merged once more without them
    apart: Sequence[Sequence[Plain]] = ()  # groups that each need another import path, and so another run


class Merger(ABC):
    dropped: str  # a pattern for the options that change only what is printed, or how soon a failure stops
    kept: str  # for those that may change a result, so that only commands that agree on them are merged
    pattern_flags: tuple[str, ...] = ()
    ignores_case = False  # in such a pattern
    settings_files: tuple[str, ...] = ()  # looked for above the files given, so other files could move them
    orders_tests = False  # so that two commands cannot share a test

    @abstractmethod
    def launcher(self, command: str, folder: Path) -> str | None:
        """The start of the command, up to the runner's arguments, if it calls the runner in a known way."""

    @abstractmethod
    def target(self, word: str) -> str | None:
        """The tests that an argument names, if it does."""

    @abstractmethod
    def prepare(self, plains: Sequence[Plain], cwd: Path, scratch: Path) -> str:
        """The merged command, which writes its report into `scratch`."""

    @abstractmethod
    def read(self, plains: Sequence[Plain], cwd: Path, scratch: Path, outcome: Outcome) -> Showing:
        """What the report shows of each command."""
