"""Trying each claim's matches in turn: one shared run for a first answer, then its own runs and controls."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, filterfalse

from featledger.controls.grounds import weigh
from featledger.controls.other_code import Check
from featledger.controls.scratch import Scratch
from featledger.controls.trial import Trial
from featledger.gate.listener import Listener
from featledger.model.grounds import Grounds, Strength
from featledger.model.proving import NO_TEST, Judged, Outcome, Passed
from featledger.model.runs import Verdict
from featledger.model.snapshot import Entry
from featledger.model.text import duration, name_some, one_line, plural, shorten
from featledger.proving.matches import Match, Matches
from featledger.proving.readiness import Readiness
from featledger.proving.runs import failures, passes, run_each, shared_checks
from featledger.proving.ties import Ties
from featledger.source.trees import Sources, language_of
from featledger.store.artifacts import pictures_in
from featledger.testsuites.faults import what_is_missing
from featledger.testsuites.installs import build_command
from featledger.testsuites.results import CheckResult, TestResult

_FEW = 3  # for so few claims, their own runs are the quickest first answer


class Stopped(Exception):
    """The tests hang, so no more are run. The argument says so."""


@dataclass(eq=False)
class _Claim:
    entry: Entry
    waiting: list[Match]  # the first is on trial
    dropped: str = ""  # why the last match that is out was dropped
    guess: Judged | None = None  # the first match that passed, but could not be tied
    stuck: Judged | None = None  # its best match among those whose runner does not start


def _leave_out_stuck(claim: _Claim, readiness: Readiness) -> None:
    """A runner that did not start is not called again: `npx` would install it, with nobody's consent."""
    for match in [] if claim.entry.item.command else list(claim.waiting):
        why = readiness.stuck.get(match.cases[0].file.name, "" if readiness.ok else readiness.message)
        if why:
            claim.waiting.remove(match)
            answer = replace(judged(claim.entry, Outcome.GUESS, why, match), is_untried=True)
            claim.stuck = claim.stuck or answer


def _leaves_room(claim: _Claim, verdict: Verdict) -> bool:
    """Whether the next match is worth trying: no test ran, or a file that cannot run here stopped others."""
    match, *others = claim.waiting
    return verdict is Verdict.EMPTY or (verdict is Verdict.ERROR and any(map(match.holds, others)))


def judged(entry: Entry, outcome: Outcome, why: str, match: Match | None = None) -> Judged:
    command = match.command if match else entry.item.command
    strength, places = Strength.UNKNOWN if command else None, match.places if match else ()
    found = Judged(entry.key, entry.id, entry.item.spec_hash, outcome, command, strength, why, places)
    return replace(found, title=entry.item.title)


def for_an_eye(entry: Entry, why: str) -> Judged:
    return replace(judged(entry, Outcome.NO_TEST, f"needs an eye: {why}"), needs_eye=True)


class Inquiry:
    def __init__(
        self,
        scratch: Scratch,
        matches: Matches,
        entries: Sequence[Entry],
        listener: Listener,
        timeout: float | None,
        update: Callable[[Sequence[Judged]], None],
    ) -> None:
        self._project, self._config, self._cancel = scratch.project, scratch.config, scratch.cancel
        self._scratch, self._suite, self._listener = scratch, matches.suite, listener
        self._timeout, self._update = timeout, update
        self._claims = [_Claim(entry, matches.of(entry)) for entry in entries]
        self._code = self._project.code(self._config)
        self._commit = self._project.commit_hint(self._project.head(), self._config)
        self._ties = Ties(scratch, matches, frozenset(self._code.hashes))
        for claim in self._claims:
            worth = (self._ties.is_worth_a_run(self._trial(claim, each), each) for each in claim.waiting)
            claim.waiting = list(compress(claim.waiting, worth))
        self._results: dict[Check, CheckResult] = {}  # with no id

    def run(self, readiness: Readiness) -> None:
        """Raises Stopped."""
        for claim in self._claims:
            _leave_out_stuck(claim, readiness)
        due = [claim for claim in self._claims if claim.waiting]
        first = {claim: self._unrun(claim) for claim in self._claims}
        try:
            first |= self._first_answer(due)
        finally:
            self._update(list(first.values()))
        while due and not self._cancel.is_set():
            self._try(due)
            due = [claim for claim in due if claim.waiting]

    def _unrun(self, claim: _Claim) -> Judged:
        if not claim.waiting:
            return self._without_match(claim)
        return judged(claim.entry, Outcome.GUESS, "a likely match, which gave no result", claim.waiting[0])

    def _without_match(self, claim: _Claim) -> Judged:
        if claim.entry.needs_eye and not claim.guess:
            return for_an_eye(claim.entry, claim.entry.needs_eye)
        if claim.entry.item.unsure:
            why = "its check could be a command or prose, and waits for a person's `accept`"
        else:
            why = "found no test of its own: " + claim.dropped if claim.dropped else NO_TEST
        return claim.guess or claim.stuck or judged(claim.entry, Outcome.NO_TEST, why)

    def _first_answer(self, due: Sequence[_Claim]) -> dict[_Claim, Judged]:
        unbound = [claim for claim in due if not claim.entry.item.command]
        sharing = unbound if len(unbound) > _FEW else []
        cases = [case for claim in sharing for case in claim.waiting[0].cases]
        shared = shared_checks(self._suite, cases, self._timeout or self._config.timeout)
        self._run([*shared, *(self._check(claim) for claim in due if claim not in sharing)], may_hang=False)
        if self._cancel.is_set():
            return {}
        whole = {check.command: self._result(check) for check in shared}
        for own in map(self._check, sharing):
            # An item may ask for the whole suite, which has just run.
            if own.command in whole and not own.cwd and self._project.home == self._project.root:
                self._results[own._replace(id="")] = whole[own.command]
        ran = (test for check in shared for test in self._result(check).judgement.tests)
        root = self._project.root
        tests = [test for test in ran if not (test.message and what_is_missing(test.message, 1, 1, root))]
        return {
            claim: replace(self._at_first(claim, tests if claim in sharing else None), settled=False)
            for claim in due
        }

    def _at_first(self, claim: _Claim, shared: Sequence[TestResult] | None) -> Judged:
        match = claim.waiting[0]
        if shared is None:
            result = self._result(self._check(claim))
            if result.judgement.verdict is not Verdict.PASS:
                return self._not_passed(claim, result)
        elif failed := failures(match.cases, shared):
            is_tied = self._ties.of_failure(self._trial(claim), match, list(failed))
            why = f"{plural(len(failed), 'test')} of {len(match.cases)} failed"
            outcome = Outcome.FAILING if is_tied else Outcome.GUESS
            return judged(claim.entry, outcome, why, match.led_by(failed))
        return judged(claim.entry, Outcome.GUESS, "no test failed so far", match)

    def _try(self, due: Sequence[_Claim]) -> None:
        """Runs each claim's next match by itself, and puts the passes to their controls."""
        self._run(map(self._check, due), may_hang=True)
        for claim in () if self._cancel.is_set() else due:
            claim.waiting[0] = self._runnable_part(claim)
        self._run(map(self._check, () if self._cancel.is_set() else due), may_hang=True)
        passing = []
        for claim in () if self._cancel.is_set() else due:
            result = self._result(self._check(claim))
            if result.judgement.verdict is Verdict.PASS:
                passing.append((claim, result))
                continue
            answer = self._not_passed(claim, result)
            if answer.outcome is Outcome.GUESS and not self._ties.is_likely(
                self._trial(claim), claim.waiting[0]
            ):
                self._conclude(claim, None, is_over=False)
                continue
            # A lesser match must not prove what a likelier one says is broken.
            is_over = answer.outcome is Outcome.FAILING or not _leaves_room(claim, result.judgement.verdict)
            self._conclude(
                claim, answer if answer.outcome is Outcome.FAILING else claim.guess or answer, is_over
            )
        for claim, result in passing:
            found = self._weighed(claim, result)
            if self._cancel.is_set():
                return
            # A part of these tests cannot show what all of them did not.
            claim.waiting[1:] = filterfalse(claim.waiting[0].holds, claim.waiting[1:])
            self._conclude(claim, found, is_over=found is not None and found.outcome is Outcome.PROVEN)

    def _runnable_part(self, claim: _Claim) -> Match:
        """The match without the tests that were skipped or lack something here, if they void most others."""
        match, judgement = claim.waiting[0], self._result(self._check(claim)).judgement
        if claim.entry.item.command or judgement.verdict not in (Verdict.EMPTY, Verdict.ERROR):
            return match
        cases = passes(match.cases, judgement.tests)
        if not 0 < (left_out := len(match.cases) - len(cases)) < len(cases):
            return match
        return replace(match, command=self._suite.command(cases), cases=cases, left_out=left_out)

    def _conclude(self, claim: _Claim, answer: Judged | None, is_over: bool) -> None:
        if answer and not answer.pictures and (ran := self._results.get(self._check(claim)._replace(id=""))):
            is_own = answer.command == claim.waiting[0].command
            answer = replace(answer, pictures=pictures_in(ran.judgement.artifacts) if is_own else ())
        claim.guess = answer if is_over else claim.guess or answer
        claim.waiting = [] if is_over else claim.waiting[1:]
        shown = self._without_match(claim)
        if claim.guess or not claim.waiting:
            self._update([replace(shown, settled=not claim.waiting)])

    def _not_passed(self, claim: _Claim, result: CheckResult) -> Judged:
        match, judgement = claim.waiting[0], result.judgement
        if judgement.verdict is not Verdict.FAIL:
            answer = judged(claim.entry, Outcome.GUESS, f"it gave no verdict: {judgement.line}", match)
            return replace(answer, is_untried=judgement.verdict is Verdict.ERROR)
        failed = list(failures(match.cases, judgement.tests))
        match = match.led_by(failed)
        if not self._ties.of_failure(self._trial(claim), match, failed or match.cases):
            why = f"it fails, but may not be this item's test: {judgement.line}"
            return judged(claim.entry, Outcome.GUESS, why, match)
        narrow = self._suite.command(failed[:1]) if failed and not claim.entry.item.command else ""
        return replace(judged(claim.entry, Outcome.FAILING, judgement.line, match), failing_command=narrow)

    def _weighed(self, claim: _Claim, result: CheckResult) -> Judged | None:
        """None if the match is dropped."""
        entry, match, (outcome, judgement) = claim.entry, claim.waiting[0], result
        trial = replace(self._trial(claim), passed=True, seconds=outcome.seconds)
        (grounds,) = weigh(self._scratch, [trial])
        if grounds.leftovers:
            # No control can run without those files, for this match or the next.
            del claim.waiting[1:]
            answer = judged(entry, Outcome.GUESS, self._about_leftovers(grounds), match)
            return replace(answer, is_untried=True)
        grounds, dropped = self._ties.of_pass(replace(trial, grounds=grounds), match)
        now = self._project.code(self._config)
        if changed := self._code.changed_in(now):
            why = f"{one_line(name_some(changed, 1))} changed during the run. Prove it again"
            if not any(map(language_of, changed)):
                why += "; if a test writes that file, first add it to `ignore`"
            return judged(entry, Outcome.GUESS, why, match)
        if dropped and entry.item.command:
            answer = judged(entry, Outcome.NO_TEST, f"its command proves nothing: it {grounds.why}", match)
            return replace(answer, strength=grounds.strength)
        if dropped:
            claim.dropped = f"{match.cases[0].file.name if match.cases else 'the match'} {grounds.why}"
            return None
        if objections := grounds.objections(entry.item.spec_hash):
            return judged(entry, Outcome.GUESS, grounds.complaint(next(iter(objections))), match)
        passed = Passed(
            judgement.summary,
            outcome.seconds,
            outcome.text,
            self._code.fingerprint,
            now.fingerprint,
            self._config.spec_hash,
            self._commit,
            grounds,
            judgement.artifacts,
        )
        verdict = Outcome.PROVEN if grounds.tied else Outcome.GUESS
        without = f", without {match.left_out} that did not run here" * bool(match.left_out)
        answer = judged(entry, verdict, f"{judgement.summary}{without}; {grounds.why}", match)
        return replace(answer, strength=grounds.strength, passed=passed)

    def _about_leftovers(self, grounds: Grounds) -> str:
        if self._config.setup or not (build := build_command(Sources(self._project, self._config))):
            return grounds.about_leftovers
        return (
            f"it passes only with ignored files such as {one_line(grounds.leftovers[0])}. If they are built, "
            f'put `setup = "{build}"` in .featledger.toml, and run `featledger accept config`'
        )

    def _run(self, checks: Iterable[Check], may_hang: bool) -> None:
        new = [check for check in checks if check._replace(id="") not in self._results]
        for check, result in run_each(self._project, self._config, new, self._listener, self._cancel):
            self._results[check._replace(id="")] = result
            if result.judgement.verdict is Verdict.TIMEOUT and not may_hang:
                raise Stopped(
                    f"The tests did not end within {duration(check.timeout)}: {shorten(check.command, 100)}. "
                    "Allow more time, or prove the items one by one."
                )

    def _result(self, check: Check) -> CheckResult:
        return self._results[check._replace(id="")]

    def _check(self, claim: _Claim, match: Match | None = None) -> Check:
        item = claim.entry.item
        timeout = self._timeout or item.timeout or self._config.timeout
        return Check(item.id, (match or claim.waiting[0]).command, timeout, item.cwd)

    def _trial(self, claim: _Claim, match: Match | None = None) -> Trial:
        return Trial(claim.entry, self._check(claim, match), self._code, passed=False)
