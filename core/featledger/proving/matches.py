"""The tests to try for each claim: its likeliest matches, without those that are plainly another item's."""

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from featledger.controls.named_code import named_code
from featledger.curate.binding.binder import Binder, Suggestion
from featledger.git.blame import lines_by_commit
from featledger.model.errors import GitError
from featledger.model.proving import Place
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project
from featledger.testsuites.cases import Case

_MOST_TRIED = 3


@dataclass(frozen=True, slots=True)
class Match:
    command: str
    cases: Sequence[Case]  # empty if we cannot tell what it runs
    stated: bool  # the item itself points at these tests, or is bound to them
    rival: str | None = None  # the id of an item whose wording fits them better
    titled: bool = False  # each test bears the item's id
    left_out: int = 0  # the tests that were skipped or could not run, and are no longer among the cases

    @property
    def places(self) -> tuple[Place, ...]:
        return tuple(Place(case.file.name, _line(case), case.name) for case in self.cases)

    def holds(self, other: "Match") -> bool:
        """Whether it runs every test of the other."""
        return bool(other.cases) and set(other.cases) <= set(self.cases)

    def led_by(self, failed: Container[Case]) -> "Match":
        """The same match with its failed tests first, since they are the ones to read."""
        return replace(self, cases=sorted(self.cases, key=lambda case: case not in failed))


class Matches:
    def __init__(self, project: Project, snapshot: Snapshot) -> None:
        self._binder = Binder(project, snapshot)
        self.suite = self._binder.suite
        self._project = project
        self._blame = cache(self._read_blame)

    def of(self, entry: Entry) -> list[Match]:
        """The matches to try, best first."""
        if command := entry.item.command:
            return [Match(command, self.suite.select(command) or (), stated=True)]
        found = [] if entry.item.unsure else self._binder.suggest(entry)
        return list(filter(None, (self._own_part(entry, each) for each in found[:_MOST_TRIED])))

    def _own_part(self, entry: Entry, found: Suggestion) -> Match | None:
        """Tests whose wording fits another item better are still this one's if they call its own code."""
        if found.rival is None:
            titled = self._binder.are_titled(entry.item, found.cases)
            return Match(found.command, found.cases, found.stated, titled=titled)
        text = "\n".join(case.body for case in found.cases)
        functions = named_code(self._project).of(entry.item, text)
        cases = [case for case in found.cases if any(each.is_used_in(case.body) for each in functions)]
        return Match(self.suite.command(cases), cases, stated=False, rival=found.rival) if cases else None

    def writer(self, case: Case) -> str | None:
        """The commit that wrote the test's first line; empty while it is uncommitted."""
        written = self._blame(case.file.name).items()
        return next((commit for commit, runs in written if any(_line(case) in run for run in runs)), None)

    def _read_blame(self, name: str) -> dict[str, list[range]]:
        with suppress(GitError, OSError):
            return lines_by_commit(self._project.root, name) if self._project.repository else {}
        return {}


def _line(case: Case) -> int:
    return case.lines[-1].start + 1 if case.lines else 1
