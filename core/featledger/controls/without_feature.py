"""The "without the feature" control: a check that passes runs again on code that lacks the feature.

It gives the check its strength. The answer is kept with the pass, and reused while the tests are unchanged.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from pathlib import PurePosixPath

from featledger.controls.lacking_code import Kind, Lacking, LackingCode
from featledger.controls.opening import browser_folder
from featledger.controls.other_code import Check, OtherCode
from featledger.controls.pages import loses_a_page
from featledger.controls.scratch import NotSetUp, Scratch
from featledger.controls.trial import Trial
from featledger.model.errors import FeatledgerError
from featledger.model.grounds import Grounds, Strength
from featledger.model.runs import Cause, Run, Verdict, code_part
from featledger.testsuites.reasons import only_misses_names, tells_of_a_missing_name
from featledger.testsuites.results import CheckResult
from featledger.testsuites.runner import call_of, direct_commands
from featledger.testsuites.verdict import failure_before_hang

_MOST_RUNS = 2  # on code that lacks the feature, so that a first proof costs three runs in all
# Beyond three times the check's own time and this, a control is taken to wait for what was emptied.
_SPARE_SECONDS, _SPARE_FOR_A_BUILD = 10, 60
_NEED_NO_BUILD = ("pytest", "unittest", "vitest", "jest", "mocha", "node")


class Showed(Enum):
    PASS = auto()
    ASSERTION = auto()
    FORCED = auto()  # a pass, under a harness that can decide how tests end
    WEAK = auto()  # a call missed a name, or a command with no test runner failed, as it seems while loading
    LOADING = auto()  # or it ran no test, or the app or a whole page cannot even be opened
    UNCLEAR = auto()  # it did not finish, or cannot pass in a checkout at all
    NOTHING = auto()  # the machine was at fault, or it was cancelled


Seen = dict[Kind, tuple[Lacking, Showed]]


def with_strength(scratch: Scratch, trials: Sequence[Trial], force: bool) -> list[Grounds]:
    known = [_without_a_run(scratch, trial, force) for trial in trials]
    seen = iter(_try_each(scratch, [t for t, each in zip(trials, known, strict=True) if not each], force))
    return [each or _concluded(scratch, trial, next(seen)) for trial, each in zip(trials, known, strict=True)]


def _without_a_run(scratch: Scratch, trial: Trial, force: bool) -> Grounds | None:
    """The grounds of a failure, or those that the store already holds for a pass."""
    if not trial.passed:
        return replace(trial.grounds, asserted=trial.cause is Cause.ASSERTION)
    if force:
        return None
    last = trial.entry.last_run
    runs = [last] if last and last.grounds.lasting and _is_alike(trial, last) else _runs(scratch, trial)
    stored = next((run.grounds for run in runs if run.grounds.lasting), None)
    if stored is None or stored.strength is Strength.UNKNOWN:
        stored = _free_control(scratch, trial, runs) or stored
    # An answer that a fault cut short holds only until the code changes.
    here = (
        run for run in runs if run.ran_on(trial.code.fingerprint) and run.settings == scratch.config.spec_hash
    )
    stored = stored or next(
        (run.grounds for run in here if run.verdict is Verdict.PASS and run.grounds.why), None
    )
    return stored and replace(
        trial.grounds, strength=stored.strength, why=stored.why, tied=stored.tied, lasting=stored.lasting
    )


def _runs(scratch: Scratch, trial: Trial) -> list[Run]:
    """The stored runs of this very check, newest first."""
    with scratch.project.store.reading() as db:
        return [run for run in scratch.project.runs(db).of(trial.entry.key) if _is_alike(trial, run)]


def _is_alike(trial: Trial, run: Run) -> bool:
    same_check = (run.spec_hash, run.command) == (trial.entry.item.spec_hash, trial.check.command)
    return same_check and (run.grounds.tests == trial.grounds.tests or run.verdict is Verdict.FLAKY)


def _free_control(scratch: Scratch, trial: Trial, runs: Sequence[Run]) -> Grounds | None:
    """The grounds that a stored failure gives, if it was on code where the check never passed."""
    passes = [run for run in runs if run.verdict in (Verdict.PASS, Verdict.FLAKY)]
    good = {code_part(code) for run in passes for code in (run.code, run.code_after)}
    good.add(code_part(trial.code.fingerprint))
    for run in runs:
        failed = (
            run.verdict is Verdict.FAIL and run.grounds.asserted and not tells_of_a_missing_name(run.reason)
        )
        # Other settings give the same code another digest.
        failed &= run.settings == scratch.config.spec_hash
        if failed and good.isdisjoint(map(code_part, (run.code, run.code_after))):
            why = "failed on earlier code" + f" ({run.commit})" * bool(run.commit)
            return replace(trial.grounds, strength=Strength.STRONG, why=why, tied=False, lasting=True)
    return None


def _try_each(scratch: Scratch, trials: Sequence[Trial], force: bool) -> list[Seen]:
    """What each check showed. In each round, the checks that need the same code run together."""
    seen: list[Seen] = [{} for _ in trials]
    if not trials or scratch.project.repository is None:
        return seen
    trees = LackingCode(scratch, frozenset(trials[0].code.hashes))
    checks = [trial.check if force else in_good_time(trial) for trial in trials]
    for _ in range(_MOST_RUNS + 1):  # the last is only for a broken request
        groups: dict[OtherCode, dict[int, Lacking]] = defaultdict(dict)
        for index, trial in enumerate(trials):
            with suppress(FeatledgerError, OSError):  # a control that cannot be set up shows nothing
                if not scratch.cancel.is_set() and (lacking := _next_code(trees, trial, seen[index])):
                    groups[lacking.code][index] = lacking
        for code, members in groups.items():
            lost = {index for index, each in members.items() if _loses_the_app(scratch, checks[index], each)}
            # A browser would only wait for a page that never comes. Another check may still pass.
            due = [checks[i] for i in members if i not in lost or browser_folder(checks[i].command) is None]
            results = scratch.run_each(due, code)
            for index, lacking in members.items():
                check = checks[index]
                showed = (
                    showed_by(scratch, check, lacking, results[check]) if check in due else Showed.LOADING
                )
                if (showed, lacking.kind) == (Showed.PASS, Kind.EMPTIED) and trees.may_force(trials[index]):
                    showed = Showed.FORCED
                seen[index][lacking.kind] = lacking, showed
    return seen


def _loses_the_app(scratch: Scratch, check: Check, lacking: Lacking) -> bool:
    is_older = lacking.kind is Kind.BEFORE
    return (is_older or lacking.kind is Kind.EMPTIED) and scratch.loses_the_app(check, lacking.code, is_older)


def in_good_time(trial: Trial) -> Check:
    calls = [call_of(each) for each in direct_commands(trial.check.command) if each.words[0] != "cd"]
    is_quick = calls and all(call and call.runner.name in _NEED_NO_BUILD for call in calls)
    spare = _SPARE_SECONDS if is_quick else _SPARE_FOR_A_BUILD
    limit = spare + 3 * trial.seconds if trial.seconds else trial.check.timeout
    return trial.check._replace(timeout=min(limit, trial.check.timeout))


def _next_code(trees: LackingCode, trial: Trial, seen: Seen) -> Lacking | None:
    """The code to try next. None once no run could change the answer."""
    if not seen:
        own = trees.before(trial) or trees.emptied(trial)
        return own or trees.broken(trial, in_good_time(trial)) or trees.bare(trial)
    if len(seen) == 1 and Kind.BROKEN not in seen and (second := _second_code(trees, trial, seen)):
        return second
    # Without its own work an app may not even start or open, which says nothing of the check.
    said_nothing = all(
        kind in (Kind.BEFORE, Kind.EMPTIED) and showed in (Showed.LOADING, Showed.UNCLEAR, Showed.NOTHING)
        for kind, (_, showed) in seen.items()
    )
    # Functions are picked by name, so those that were emptied may be namesakes on another page.
    missed = Kind.EMPTIED in seen and Kind.BARE in seen and seen[Kind.BARE][1] is not Showed.PASS
    return trees.broken(trial, in_good_time(trial)) if said_nothing or missed else None


def _second_code(trees: LackingCode, trial: Trial, seen: Seen) -> Lacking | None:
    ((first, showed),) = seen.values()
    if showed is Showed.ASSERTION or first.kind is Kind.BARE:
        return None
    if first.kind is Kind.EMPTIED:
        return trees.bare(trial) if showed is Showed.PASS else None
    if showed is Showed.PASS:
        return trees.emptied(trial) or trees.blank(trial)
    return trees.emptied(trial)


def showed_by(scratch: Scratch, check: Check, lacking: Lacking, result: CheckResult | None) -> Showed:
    """What the result of a check on this code says about the check."""
    if result is None:
        return Showed.NOTHING
    outcome, judgement = result = failure_before_hang(result) or result
    if judgement.verdict is Verdict.PASS:
        return Showed.PASS
    if lacking.kind in (Kind.BARE, Kind.BLANK):
        return Showed.LOADING  # any real check fails here
    if judgement.cause is Cause.SERVER:  # every check fails then, even one that only opens the page
        return Showed.NOTHING if outcome.exit_code is None else Showed.LOADING
    if _loses_the_app(scratch, check, lacking):
        return Showed.LOADING
    if judgement.verdict in (Verdict.TIMEOUT, Verdict.FLAKY):
        return Showed.UNCLEAR
    # What the code lacks may look like a library or a program that the machine lacks.
    stems = {PurePosixPath(part).stem for name in lacking.absent for part in name.split("/")}
    if judgement.verdict is Verdict.ERROR and not _names_any(judgement.reason, stems):
        return Showed.NOTHING
    if judgement.verdict is Verdict.EMPTY or (outcome.exit_code in (126, 127) and not judgement.tests):
        return Showed.LOADING
    is_plain = not judgement.tests and not any(map(call_of, direct_commands(check.command)))
    if judgement.cause is not Cause.ASSERTION and not is_plain:
        return Showed.LOADING
    if lacking.kind is not Kind.BROKEN and loses_a_page(
        scratch, check, lacking.code, lacking.kind is Kind.BEFORE
    ):
        return Showed.LOADING
    # With its requests whole, it has just passed in this checkout.
    if lacking.kind is not Kind.BROKEN and _may_lack_more(scratch, check, result):
        today = scratch.run_each([check], scratch.todays_code()._replace(label="in a fresh checkout"))[check]
        if today is None or today.judgement.verdict is not Verdict.PASS:
            return Showed.UNCLEAR if today else Showed.NOTHING
    is_weak = lacking.kind is Kind.BEFORE and only_misses_names(judgement)
    return Showed.ASSERTION if judgement.cause is Cause.ASSERTION and not is_weak else Showed.WEAK


def _may_lack_more(scratch: Scratch, check: Check, failure: CheckResult) -> bool:
    """Whether the failure may come from what no checkout has: build output, or the project's neighbours."""
    names: set[str] = set()
    with suppress(NotSetUp):
        names = {PurePosixPath(name).name for name in (*scratch.runner.left_out, *scratch.runner.lacks())}
    # A test's report would name what it missed. A plain command may fail without a word.
    missed = _names_any(failure.outcome.text, names) if failure.judgement.tests else bool(names)
    return missed or "../" in check.command


def _names_any(text: str, names: set[str]) -> bool:
    return not names.isdisjoint([*re.findall(r"[\w-]+", text), *re.findall(r"[\w.-]+", text)])


def _concluded(scratch: Scratch, trial: Trial, seen: Seen) -> Grounds:
    tried = list(seen.values())
    showings = [showed for _, showed in tried]
    lasting = bool(tried) and Showed.NOTHING not in showings and not scratch.cancel.is_set()
    # Weak evidence stands where there is nothing to empty.
    if Showed.ASSERTION in showings or (showings == [Showed.WEAK] and Kind.BEFORE in seen):
        why = f"fails {tried[-1][0].words}"
        return replace(trial.grounds, strength=Strength.STRONG, why=why, tied=True, lasting=True)
    if Showed.FORCED in showings:
        why = f"also passes {tried[-1][0].words}, and its harness can decide how tests end"
        return replace(trial.grounds, strength=Strength.HOLLOW, why=why, lasting=True)
    if set(showings) == {Showed.PASS} and (len(tried) == _MOST_RUNS or Kind.BARE in seen):
        places = [lacking.words for lacking, _ in tried]
        why = f"also passes {places[-1] if Kind.BARE in seen else ', and '.join(places)}"
        return replace(trial.grounds, strength=Strength.HOLLOW, why=why, lasting=True)
    unknown = replace(trial.grounds, why=_why_unknown(tried), lasting=lasting)
    return _free_control(scratch, trial, _runs(scratch, trial)) or unknown


def _why_unknown(tried: Sequence[tuple[Lacking, Showed]]) -> str:
    needs_code = any(showed is Showed.LOADING for _, showed in tried)
    for lacking, showed in reversed(tried):
        if lacking.kind in (Kind.BARE, Kind.BLANK):
            continue
        if showed is Showed.PASS:
            return f"still passes {lacking.words}" + ", but needs some of the project's code" * needs_code
        if showed in (Showed.LOADING, Showed.WEAK):
            return f"fails {lacking.words}, but only while loading, before any assertion"
        if showed is Showed.UNCLEAR:
            return f"gave no clear result {lacking.words}"
    if needs_code:
        return "no commit or name shows which code is its own, so none could be taken out"
    return "could not be tried without the feature"
