"""Weighs the evidence that ties tests to an item, and turns the best of it into commands."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from featledger.curate.binding.hints import Hints, is_about_tests
from featledger.curate.binding.matcher import Match, Matcher
from featledger.git.diffs import changed_files
from featledger.history.queries import passing_commits
from featledger.model.items import Item, State
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project
from featledger.shell.prose import is_command
from featledger.source.trees import Sources
from featledger.testsuites.cases import Case, File, are_whole_files, by_file
from featledger.testsuites.suite import Suite, run_together

MOST_SUGGESTIONS = 5
LEAST_SCORE = 0.4

# What an outright statement is worth. Wording, at most, adds a tenth.
_NAMED_TESTS, _NAMED_RUN, _CARRIES_ID = 0.9, 0.85, 0.8
# What these add to likeness of wording. None is enough alone, since each is often wrong.
_NAMED_FILE, _SUBJECT, _COMMIT = 0.2, 0.15, 0.25
# A test that is there before the work has begun is seldom that work's own.
_NOT_STARTED = 0.1


@dataclass(frozen=True, slots=True)
class Suggestion:
    command: str
    file: str  # relative to the root; the likeliest, where the command runs several
    test: str | None  # the name, where the command runs one test of its file
    score: float  # 0 to 1; an order, not a probability
    tests: int  # how many found tests the command selects
    why: str


class _Lead(NamedTuple):
    score: float
    cases: Sequence[Case]
    why: str


class Binder:
    """Suggests test commands for items. It finds the tests once, and never runs the project's code."""

    def __init__(self, project: Project, snapshot: Snapshot) -> None:
        items = [entry.item for entry in snapshot.entries if entry.state is not State.DEPRECATED]
        self._suite = Suite(Sources(project, snapshot.config))
        self._hints = Hints(self._suite, items)
        self._matcher = Matcher(self._suite, items)
        self._committed = _committed_tests(project, items, self._suite.files)
        self._times_named = Counter(file for item in items for file in self._hints.named_files(item))
        self.test_count = len(self._suite.cases)

    def suggest(self, entry: Entry) -> list[Suggestion]:
        """Commands that could prove the item, best first. Empty if no test covers it."""
        suggestions: dict[str, Suggestion] = {}
        for lead in sorted(self._leads(entry.item), key=lambda lead: -lead.score):
            if lead.score < LEAST_SCORE or len(suggestions) == MOST_SUGGESTIONS:
                break
            command = self._suite.command(lead.cases)
            if is_command(command):
                first = lead.cases[0]
                count = self.count_tests(command) or len(lead.cases)
                test = first.name if count == 1 else None
                found = Suggestion(command, first.file.name, test, round(lead.score, 2), count, lead.why)
                suggestions.setdefault(command, found)
        return list(suggestions.values())

    def count_tests(self, command: str) -> int | None:
        """How many found tests a command selects. None if we cannot tell."""
        cases = self._suite.select(command)
        return None if cases is None else len(cases)

    def _leads(self, item: Item) -> Iterator[_Lead]:
        named = self._hints.named_files(item)
        committed = self._committed.get(item.position, {})
        marked = self._hints.carrying_id(item)
        matches = self._matcher.matches(item, [*named, *committed, *by_file(marked)])

        def stated(worth: float, cases: Sequence[Case], why: str) -> Iterator[_Lead]:
            fit = {file: matches[file].likeness if file in matches else 0 for file in by_file(cases)}
            left = sorted(cases, key=lambda case: -fit[case.file])
            while left:
                first = left[0].file
                yield _Lead(worth + fit[first] / 10, [c for c in left if run_together(c.file, first)], why)
                left = [case for case in left if not run_together(case.file, first)]

        yield from stated(_NAMED_TESTS, self._hints.named_tests(item), "the item names these tests")
        yield from stated(_CARRIES_ID, marked, f"the tests mention {item.id}")
        for cases in self._hints.named_runs(item):
            files = by_file(cases)
            if is_about_tests(item) or not are_whole_files(cases):
                yield from stated(_NAMED_RUN, cases, "its steps run these tests")
            elif len(files) <= 3 and not self._is_whole_suite(cases):
                # "The file still passes" is asked of many items, so the item's own tests in it go first.
                yield from stated(LEAST_SCORE, cases, "its steps run these tests")
        for file, match in matches.items():
            yield _by_wording(item, match, file in named, committed.get(file, 0))
        for file in named:
            # With no words in common, as across languages, this is all that there is to go on.
            if file not in matches and self._times_named[file] == 1 and item.state is State.PASSING:
                yield _Lead(LEAST_SCORE, file.cases, "no other item names this file")
        if is_about_tests(item):
            cases = [case for file in named for case in file.cases]
            yield from stated(_CARRIES_ID, cases, "the item names these files")

    def _is_whole_suite(self, cases: Sequence[Case]) -> bool:
        return len(by_file(cases)) == sum(file.runner == cases[0].file.runner for file in self._suite.files)


def _by_wording(item: Item, match: Match, is_named: bool, commit_share: float) -> _Lead:
    reasons = {
        "named after it": _SUBJECT * match.is_subject,
        "throughout the file": _SUBJECT * (match.fills_file and not match.is_subject),
        "the item names the file": _NAMED_FILE * is_named,
        "changed in the commit that passed it": _COMMIT * commit_share,
    }
    why = ", ".join(["similar wording", *(reason for reason, worth in reasons.items() if worth >= 0.05)])
    score = match.likeness + sum(reasons.values()) - _NOT_STARTED * (item.state is State.NOT_STARTED)
    # Squeezed above the threshold, so that a guess never outranks a statement.
    return _Lead(min(score, LEAST_SCORE + (score - LEAST_SCORE) * 0.4, _CARRIES_ID), match.cases, why)


def _committed_tests(
    project: Project, items: Sequence[Item], files: Sequence[File]
) -> dict[int, dict[File, float]]:
    """By position, the test files changed in the commit that passed an item, each with its share of 1."""
    if project.repository is None or not files:
        return {}
    commits = passing_commits(project.repository, project.name, items, project.store.cache_folder)
    by_name = {file.name: file for file in files}
    shares = {}
    for commit, passed in Counter(commits.values()).items():
        changed = [by_name[name] for name in changed_files(project.root, commit) if name in by_name]
        # A commit that passes many items, or touches many tests, says little about each.
        shares[commit] = {file: 1 / (passed * len(changed) ** 0.5) for file in changed}
    return {position: shares[commit] for position, commit in commits.items()}
