"""Which commits to try, and what their verdicts show. It knows no git and runs nothing itself.

It walks one line of first parents, newest first, and goes into a merged branch only once the merge is
known to have brought the failure. `git bisect` would take a branch that forked before the feature
existed for the culprit, and would name any one of several breaks.
"""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from featledger.model.runs import Verdict

SPARE_SECONDS = 20.0  # for the runs that only make surer: looking for a mend, and for a first pass
SPARE_RUNS = 100
MOST_SKIPS = 30  # between the two ends
FEWEST_REPEATS, MOST_REPEATS = 2, 5
_REPEAT_SECONDS = 5.0


class Flaky(Exception):
    """The check gave two verdicts at one commit, which is the argument."""


@dataclass(frozen=True, slots=True)
class Break:
    good: str
    suspects: Sequence[str]  # newest first; the first fails, and the rest could not run or were not tried
    untried: int = 0  # later commits, at one of which it might have been mended
    merge: str | None = None  # that brought it to the line we began on


class Bisection:
    def __init__(
        self,
        parents: Mapping[str, Sequence[str]],
        run: Callable[[str], Verdict],
        hints: Sequence[str],
        related: Callable[[str], Collection[str]],
    ) -> None:
        """`related` gives the commits that touch a commit's files, which are the likeliest to mend it."""
        self._parents = parents
        self._run = run
        self._hints = hints
        self._related = related
        self._spare_seconds, self._spare_runs = SPARE_SECONDS, SPARE_RUNS
        self.verdicts: dict[str, Verdict] = {}

    def verdict(self, commit: str) -> Verdict:
        if commit not in self.verdicts:
            self.verdicts[commit] = self._run(commit)
        return self.verdicts[commit]

    def find(self, tip: str, known: Collection[str] = ()) -> Break | None:
        """The break that still stands at `tip`, which fails. The search ends at the first `known` commit."""
        line = [tip]
        while line[-1] not in known and self._parents[line[-1]]:
            line.append(self._parents[line[-1]][0])
        if not self._find_a_pass(line):
            return self._find_on_a_side(line, known)
        while True:
            found = self._narrow(line)
            later = [each for each in line[: line.index(found.suspects[0])] if each not in self.verdicts]
            related = self._related(found.suspects[0]) if later else ()
            if not self._any_passes(sorted(later, key=lambda commit: commit not in related)):
                break
        untried = sum(commit not in self.verdicts for commit in later)
        return self._enter_merge(replace(found, untried=untried))

    def confirm(self, found: Break) -> None:
        """Runs both ends again, in turns: one lucky verdict is enough to send a bisection astray."""
        began = time.monotonic()
        for repeat in range(MOST_REPEATS):
            if repeat >= FEWEST_REPEATS and time.monotonic() - began > _REPEAT_SECONDS:
                return
            for commit in (found.good, found.suspects[0]):
                if self._run(commit) is not self.verdicts[commit]:
                    raise Flaky(commit)

    def _find_a_pass(self, line: Sequence[str]) -> bool:
        places = [place for hint in self._hints if (place := self._arrival(line, hint)) is not None]
        # Work that passed is often committed just after the run, or after the ledger.
        hinted = [near for place in sorted(places) for near in (place, max(0, place - 1))]
        growing = [min(2**power, len(line) - 1) for power in range(len(line).bit_length() + 1)]
        if any(self.verdict(line[place]) is Verdict.PASS for place in (*hinted, *growing)):
            return True
        # Every other commit, then those between, and so on: a short life is found soonest that way.
        spread = sorted(range(1, len(line)), key=lambda place: -(place & -place))
        return self._any_passes(line[place] for place in spread)

    def _narrow(self, line: Sequence[str]) -> Break:
        while True:
            seen = [self.verdicts.get(commit) for commit in line]
            good = seen.index(Verdict.PASS)
            bad = max(place for place in range(good) if seen[place] is Verdict.FAIL)
            untried = [place for place in range(bad + 1, good) if seen[place] is None]
            skips = good - bad - 1 - len(untried)
            if not untried or skips >= MOST_SKIPS:
                return Break(line[good], line[bad:good])
            # The neighbours of a commit that cannot run seldom can, so go far from all that were tried.
            tried = [place for place in range(bad, good + 1) if seen[place] is not None]
            self.verdict(line[max(untried, key=lambda place: min(abs(place - other) for other in tried))])

    def _enter_merge(self, found: Break) -> Break:
        merge, *others = found.suspects
        for side in () if others else self._parents[merge][1:]:
            if self.verdict(side) is Verdict.FAIL and (inner := self.find(side, self._ancestors(found.good))):
                return replace(inner, untried=found.untried + inner.untried, merge=merge)
        return found

    def _find_on_a_side(self, line: Sequence[str], known: Collection[str]) -> Break | None:
        """Searches the branches that were merged into a line on which the check never passed."""
        for merge in line:
            for side in self._parents[merge][1:] if merge not in known else ():
                if not self._has_spare() or self.verdict(merge) is not Verdict.FAIL:
                    break
                if self._any_passes([side]):
                    return Break(side, [merge])
                below = self._ancestors(self._parents[merge][0])
                if self.verdicts.get(side) is Verdict.FAIL and (inner := self.find(side, below)):
                    return replace(inner, merge=merge)
        return None

    def _any_passes(self, commits: Iterable[str]) -> bool:
        """Tries them in order, for as long as there is time to spare."""
        for commit in commits:
            if commit not in self.verdicts and self._has_spare():
                began = time.monotonic()
                self.verdict(commit)
                self._spare_seconds -= time.monotonic() - began
                self._spare_runs -= 1
            if self.verdicts.get(commit) is Verdict.PASS:
                return True
        return False

    def _has_spare(self) -> bool:
        return self._spare_seconds > 0 and self._spare_runs > 0

    def _arrival(self, line: Sequence[str], commit: str) -> int | None:
        """The place of the oldest commit on the line that is this one or builds on it."""
        seen: set[str] = set()
        for place in reversed(range(len(line))):
            if commit in self._ancestors(line[place], seen):
                return place
        return None

    def _ancestors(self, commit: str, seen: set[str] | None = None) -> set[str]:
        seen = set() if seen is None else seen
        waiting = [commit]
        while waiting:
            if (each := waiting.pop()) not in seen:
                seen.add(each)
                waiting += self._parents[each]
        return seen
