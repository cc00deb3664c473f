"""Whether a test is this item's own, and no neighbour's: by its commits, its code or its request."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from featledger.controls.lacking_code import Lacking, LackingCode
from featledger.controls.named_code import How, named_code
from featledger.controls.own_work import ownership_in
from featledger.controls.scratch import Scratch
from featledger.controls.trial import Trial
from featledger.controls.without_feature import Showed, in_good_time, showed_by
from featledger.git.blame import UNCOMMITTED
from featledger.model.errors import FeatledgerError
from featledger.model.grounds import Grounds, Strength
from featledger.model.items import Item
from featledger.model.text import name_some
from featledger.model.words import words_of
from featledger.proving.matches import Match, Matches
from featledger.testsuites.cases import Case


class Tie(NamedTuple):
    grounds: Grounds  # `tied` is the answer, and `why` its reason
    dropped: bool = False  # it passes without the feature


class Ties:
    def __init__(self, scratch: Scratch, matches: Matches, names: frozenset[str]) -> None:
        self._scratch, self._matches = scratch, matches
        self._trees = LackingCode(scratch, names)

    def of_pass(self, trial: Trial, match: Match) -> Tie:
        """`trial` has been weighed. The controls' runs are remembered, so asking again costs none."""
        grounds = trial.grounds
        if grounds.strength is Strength.HOLLOW:
            return Tie(grounds, dropped=True)
        with suppress(FeatledgerError, OSError):  # a control that cannot be set up shows nothing
            return self._of_pass(trial, match)
        return _untied(grounds, "could not be tried without the feature")

    def _of_pass(self, trial: Trial, match: Match) -> Tie:
        grounds, trees = trial.grounds, self._trees
        before = trees.before(trial)
        if before and self._showed(trial, before) is Showed.PASS:
            return _untied(grounds, f"also passes {before.words}")._replace(dropped=True)
        # Many small items may share one function. A test that bears the item's id says whose it is.
        if grounds.tied and match.titled:
            return Tie(grounds)
        work = trees.work(trial)
        has_work = bool(work.commits or work.uncommitted)
        # The tests of every later feature fail before this item's work, too.
        if (
            has_work
            and grounds.tied
            and self._is_its_share(trial, match)
            and self._came_with_it(trial, match)
        ):
            return Tie(grounds)
        is_likely = self.is_likely(trial, match)
        hows, partners = set(trees.named(trial).values()), self._partners(trial)
        is_outright = How.OUTRIGHT in hows
        # Items that were built together share words, so a name that only sounds like one may be the other's.
        least = How.HOLDER if is_outright and partners and not match.stated else How.SPELLED
        if named := trees.without_named(trial, least):
            showed = self._showed(trial, named)
            if showed is Showed.ASSERTION and (is_likely or is_outright):
                why = f"fails {named.words}"
                return Tie(replace(grounds, strength=Strength.STRONG, why=why, tied=True, lasting=True))
            if showed is Showed.PASS:
                is_sure = not is_likely or (is_outright and not match.stated and min(hows) >= least)
                return _untied(grounds, f"still passes {named.words}")._replace(dropped=is_sure)
        if not is_likely:
            return _untied(grounds, "only shares some words with it")._replace(dropped=True)
        broken = trees.broken(trial, in_good_time(trial))
        if broken and self._showed(trial, broken) is Showed.ASSERTION:
            why = f"fails {broken.words}"
            return Tie(replace(grounds, strength=Strength.STRONG, why=why, tied=True, lasting=True))
        if grounds.strength is Strength.STRONG:
            others = name_some([item.id for item in partners if item], 2)
            doubt = f"the same commit built {others}" if others else "that may be another item's work"
            return _untied(grounds, f"{grounds.why}, but {doubt}")
        return _untied(grounds, grounds.why)

    def is_worth_a_run(self, trial: Trial, match: Match) -> bool:
        """False if no result could tie it, or make it a guess."""
        if self.is_likely(trial, match) or match.rival or self._brought(trial, match.cases):
            return True
        with suppress(FeatledgerError, OSError):
            work = self._trees.work(trial)
            return bool(work.before) or How.OUTRIGHT in self._trees.named(trial).values()
        return False

    def is_likely(self, trial: Trial, match: Match) -> bool:
        """Whether the match is worth a person's look. Some test is the best match for any item."""
        titles = " ".join(
            part for case in match.cases for part in (PurePosixPath(case.file.name).stem, *case.path)
        )
        return match.stated or named_code(self._scratch.project).is_titled_alike(trial.entry.item, titles)

    def _is_its_share(self, trial: Trial, match: Match) -> bool:
        """False where one commit passed several items, and its tests do not speak of this one."""
        project, work = self._scratch.project, self._trees.work(trial)
        if match.stated or not (self._partners(trial) or work.uncommitted or match.rival):
            return True
        text = " ".join(
            part for case in match.cases for part in (case.file.name, *case.path, case.about, case.body)
        )
        return match.rival is None and named_code(project).is_echoed(trial.entry.item, text)

    def _partners(self, trial: Trial) -> list[Item | None]:
        """The other items that its commits built. None stands for one that is gone."""
        project = self._scratch.project
        ownership, commits = ownership_in(project), self._trees.work(trial).commits
        groups = map(ownership.owners, commits) if ownership else ()
        others = {each for group in groups if len(group) > 1 for each in group} - {trial.entry.item.position}
        found = [item for item in project.read_ledger().items if item.position in others]
        return [*found, *[None] * (None in others)]

    def _came_with_it(self, trial: Trial, match: Match) -> bool:
        """Whether its work wrote these tests, or was enough to make them pass."""
        work = self._trees.work(trial)
        if work.uncommitted or (match.cases and len(self._brought(trial, match.cases)) == len(match.cases)):
            return True
        after = self._trees.at(trial, work.commits[-1])
        if after and self._showed(trial, after._replace(code=after.code._replace(label="with its work"))) is (
            Showed.PASS
        ):
            return True
        return bool(self._brought(trial, match.cases))

    def of_failure(self, trial: Trial, match: Match, failed: Sequence[Case]) -> bool:
        """A test that fails cannot meet a control, so its text and its history have to tell."""
        if match.stated or (self._brought(trial, failed) and self._is_its_share(trial, match)):
            return True
        code, item = named_code(self._scratch.project), trial.entry.item
        text = "\n".join(case.body for case in match.cases)
        own, shared = code.of(item, text), code.of(item, text, shared=True) if match.rival is None else {}
        for case in failed:
            title = " ".join(case.path)
            if any(function.is_used_in(case.body) for function in own):
                return True
            if match.rival is None and code.visits_its_page(item, case.body):
                return True
            spellings = (spelling for function in shared for spelling in function.spellings)
            if code.is_titled_alike(item, title) and any(map(words_of(title).issuperset, spellings)):
                return True
        return False

    def _brought(self, trial: Trial, cases: Sequence[Case]) -> list[Case]:
        work = self._trees.work(trial)
        own = {*work.commits, UNCOMMITTED} if work.uncommitted else set(work.commits)
        return [case for case in cases if own and self._matches.writer(case) in own]

    def _showed(self, trial: Trial, lacking: Lacking) -> Showed:
        check = in_good_time(trial)
        return showed_by(self._scratch, check, lacking, self._scratch.run_each([check], lacking.code)[check])


def _untied(grounds: Grounds, why: str) -> Tie:
    return Tie(replace(grounds, tied=False, why=why))
