"""What a runner's adapter offers so that many plain commands can share one start."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import NamedTuple

from featledger.testsuites.results import CheckResult


class Invocation(NamedTuple):
    """One check to run, and where its output goes."""

    command: str
    timeout: float
    log: Path
    artifacts: Path | None = None  # where to keep what it leaves in FEATLEDGER_ARTIFACTS


@dataclass(frozen=True, slots=True)
class PlainCommand:
    """A command that does nothing but run named tests."""

    merger: "Merger"
    folder: str  # where its `cd` leads
    launcher: str  # shell text: up to and including the runner's name
    options: tuple[str, ...]
    targets: tuple[str, ...]  # files, each perhaps with ::names
    pattern: str | None = None  # picks tests by title

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(target.partition("::")[0] for target in self.targets))


Group = Mapping[Invocation, PlainCommand]  # checks that may share a run


@dataclass(frozen=True, slots=True)
class MergedRun:
    """The settings of one merged run, with the meaning that they have in `run_check`."""

    cwd: Path
    root: Path
    log: Path  # for the output of all the commands
    cancel: Event
    on_output: Callable[[bytes], None]
    env: Mapping[str, str]
    reset: str = ""  # shell text to run, with `env`, between the commands, for a merger that `resets`


class Merger(ABC):
    options: str  # a pattern for the options that it knows. Only commands with the same ones are merged
    pattern_flags: tuple[str, ...] = ()
    isolates_only_files = False  # so that two commands cannot share one, unless `may_share` says so
    resets = False  # whether it runs `MergedRun.reset` between the commands
    settings_files: tuple[str, ...] = ()  # looked for above the files given, so other files could move them

    @abstractmethod
    def launcher(self, command: str, folder: Path) -> str | None:
        """The start of the command, up to the runner's arguments, if it calls the runner in a known way."""

    @abstractmethod
    def target(self, word: str) -> str | None:
        """The tests that an argument names, if it does."""

    @abstractmethod
    def isolates(self, folder: Path) -> bool:
        """Whether a merged run in this folder keeps its commands apart."""

    def may_share(self, file: Path) -> bool:
        """Whether two commands that pick different tests of this file are kept apart too."""
        return False

    @abstractmethod
    def run(self, group: Group, how: MergedRun) -> dict[Invocation, CheckResult]:
        """Runs the group, and keeps each check's log and artifacts. It leaves out what it cannot isolate."""
