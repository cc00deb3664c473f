"""Weighs the evidence that ties tests to an item, and turns the best of it into commands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from featledger.curate.binding.authors import Authors
from featledger.curate.binding.hints import Hints
from featledger.curate.binding.matcher import Match, Matcher
from featledger.model.items import Item, State
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project
from featledger.shell.prose import is_command
from featledger.source.trees import Sources
from featledger.testsuites.cases import Case
from featledger.testsuites.suite import Suite, run_together

MOST_SUGGESTIONS = 5

# Scores only give the order: a statement, a match, and a match that is another item's.
_STATED, _MATCHED, _RIVALLED = 0.8, 0.4, 0.0
_SPAN = 0.39
_ASIDE = 0.78  # a mention in another file's comments comes just after the item's own file


@dataclass(frozen=True, slots=True)
class Suggestion:
    command: str
    file: str  # relative to the root; the likeliest, where the command runs several
    test: str | None  # the name, where the command runs one test of its file
    score: float  # 0 to 1; an order, not a probability
    tests: int  # how many found tests the command is meant to run
    why: str
    cases: tuple[Case, ...] = field(default=(), compare=False, repr=False)
    stated: bool = False  # the item, or commits that are its alone, point at these tests outright
    rival: str | None = None  # the id of an item that these tests fit better


class _Lead(NamedTuple):
    score: float
    cases: Sequence[Case]
    why: str
    stated: bool
    rival: str | None = None


class Binder:
    """Suggests test commands for items. It finds the tests once, and never runs the project's code."""

    def __init__(self, project: Project, snapshot: Snapshot) -> None:
        self._ids = {entry.item.position: entry.id for entry in snapshot.entries}
        items = [entry.item for entry in snapshot.entries if entry.state is not State.DEPRECATED]
        sources = Sources(project, snapshot.config)
        self.suite = Suite(sources)
        self._hints = Hints(self.suite, items)
        self._authors = Authors(project, [entry.item for entry in snapshot.entries], self.suite.files)
        texts = {file: sources.text(file.name) for file in self.suite.files}
        self._matcher = Matcher(texts, items, self._hints, self._authors)
        self.test_count = len(self.suite.cases)

    def suggest(self, entry: Entry) -> list[Suggestion]:
        """Commands that could prove the item, best first. Only running the controls tells if one does."""
        suggestions: dict[str, Suggestion] = {}
        for score, cases, why, stated, rival in sorted(self._leads(entry.item), key=lambda lead: -lead.score):
            command = self.suite.command(cases)
            if is_command(command) and command not in suggestions:
                file, test = cases[0].file.name, cases[0].name if len(cases) == 1 else None
                suggestions[command] = Suggestion(
                    command, file, test, round(score, 2), len(cases), why, tuple(cases), stated, rival
                )
            if len(suggestions) == MOST_SUGGESTIONS:
                break
        return list(suggestions.values())

    def are_titled(self, item: Item, cases: Sequence[Case]) -> bool:
        """Whether each of these tests bears the item's id in its title, or in its file's name."""
        return bool(cases) and all(self._hints.are_titled(item, [case]) for case in cases)

    def count_tests(self, command: str) -> int | None:
        """How many found tests a command selects. None if we cannot tell."""
        cases = self.suite.select(command)
        return None if cases is None else len(cases)

    def _leads(self, item: Item) -> Iterator[_Lead]:
        matches = self._matcher.matches(item)
        fits = {match.cases[0].file: match.fit for match in matches}
        pointed_at = {*self._authors.files(item), *self._hints.named_files(item)}
        own = pointed_at & {each.cases[0].file for each in matches if each.fit == 1 and each.rival is None}
        for cases, why, is_aside in self._hints.statements(item):
            gives_way = is_aside and own and own.isdisjoint(case.file for case in cases)
            score = _ASIDE if gives_way else _STATED
            left = sorted(cases, key=lambda case: -fits.get(case.file, 0))
            while left:
                first = left[0].file
                yield _Lead(score, [case for case in left if run_together(case.file, first)], why, True)
                left = [case for case in left if not run_together(case.file, first)]
        yield from self._written(item, matches)
        for match in matches:
            yield self._by_wording(item, match)

    def _written(self, item: Item, matches: Sequence[Match]) -> Iterator[_Lead]:
        """Its tests together, where its commits spread them over files. Each may show a part of the claim."""

        def is_own(case: Case) -> bool:
            return self._authors.of(case) == {item.position}

        shares = (match.cases for match in matches if match.rival is None)
        own = [cases for cases in shares if 2 * sum(map(is_own, cases)) > len(cases)]
        together = [cases for cases in own if run_together(cases[0].file, own[0][0].file)]
        if len(together) > 1:
            every = [case for cases in together for case in cases]
            why = f"its commits wrote these tests, in {len(together)} files"
            yield _Lead(_MATCHED + _SPAN, every, why, all(map(is_own, every)))

    def _by_wording(self, item: Item, match: Match) -> _Lead:
        if match.rival is not None:
            rival = self._ids[match.rival]
            why = f"similar wording, but a better fit for {rival}"
            return _Lead(_RIVALLED + _SPAN * match.fit, match.cases, why, False, rival)
        file = match.cases[0].file
        is_author = all(self._authors.of(case) == {item.position} for case in match.cases)
        is_named = file in self._hints.named_files(item)
        reasons = {
            "similar wording": match.fit > 0,
            "the item names the file": is_named,
            "its commits wrote these tests": is_author,
            "its commits changed the file": not is_author and file in self._authors.files(item),
        }
        why = ", ".join(reason for reason, holds in reasons.items() if holds)
        stated = is_author or (is_named and self._hints.namers(file) == [item.position])
        return _Lead(_MATCHED + _SPAN * match.fit, match.cases, why, stated)
