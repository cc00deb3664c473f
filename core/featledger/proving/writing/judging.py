"""Judging an agent's test: three runs, a second turn if one fails, and then the controls."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from featledger.controls.grounds import weigh
from featledger.controls.trial import Trial
from featledger.model.grounds import Strength
from featledger.model.proving import Judged, Outcome, Place
from featledger.model.runs import Cause, Verdict
from featledger.model.snapshot import Entry
from featledger.proving.inquiry import Stopped, judged
from featledger.proving.writing.bench import Bench
from featledger.snapshot.build import take_snapshot
from featledger.store.artifacts import pictures_in
from featledger.store.written_tests import Written
from featledger.testsuites.file_kinds import holds_cases
from featledger.testsuites.results import CheckResult

PASSES = 3


def judge(bench: Bench, entry: Entry, written: Written, mend: Callable[[CheckResult], bool]) -> Judged:
    """`mend` gives a failing test its second turn, and says whether `written` changed."""
    results = _run(bench, entry, written)
    is_due = (
        results[-1].judgement.verdict not in (Verdict.PASS, Verdict.CANCELLED) and not written.second_turn
    )
    if is_due and mend(results[-1]):
        results = _run(bench, entry, written)
    last = results[-1].judgement
    if last.verdict is Verdict.PASS:
        return _weighed(bench, entry, written, results[0])
    if len(results) > 1 or last.verdict is Verdict.FLAKY:
        return dropped(entry, written, f"the agent's test does not pass every time: {last.line}")
    if last.verdict is not Verdict.FAIL:
        return dropped(entry, written, f"the agent's test gave no verdict: {last.line}")
    if written.blames_test:
        why = f"it fails, but the test may be at fault: {last.line}"
        return replace(shown(entry, written, Outcome.GUESS, why), fails=True)
    return replace(shown(entry, written, Outcome.FAILING, last.line), fails=True)


def shown(entry: Entry, written: Written, outcome: Outcome, why: str) -> Judged:
    """The item with the test that waits for it."""
    files = written.files
    return replace(
        judged(entry, outcome, why),
        command=written.command,
        strength=Strength.UNKNOWN,
        tests=tuple(Place(name, 1, "") for name in sorted(files, key=lambda name: not holds_cases(name))),
        written=tuple(files.items()),
        pictures=pictures_in(Path(written.artifacts) if written.artifacts else None),
        second_turn=written.second_turn,
    )


def dropped(entry: Entry, written: Written, why: str) -> Judged:
    return replace(judged(entry, Outcome.NO_TEST, why), second_turn=written.second_turn)


def _run(bench: Bench, entry: Entry, written: Written) -> list[CheckResult]:
    """The results up to the first that is no pass. They share a checkout, as later rechecks will."""
    code, check = bench.holding(written.files), bench.check(entry, written.command)
    results: list[CheckResult] = []
    while len(results) < PASSES and all(each.judgement.verdict is Verdict.PASS for each in results):
        results.append(bench.run(check, code, fresh=not results))
    *earlier, last = (each.judgement for each in results)
    for folder in filter(None, (each.artifacts for each in earlier)):
        shutil.rmtree(folder, ignore_errors=True)
    written.artifacts = str(last.artifacts) if last.artifacts and last.artifacts.exists() else ""
    if last.cause is Cause.SERVER:
        raise Stopped(f"No test can be judged: {last.line}.")
    return results


def _weighed(bench: Bench, entry: Entry, written: Written, result: CheckResult) -> Judged:
    scratch = bench.scratch
    # The copy has a store of its own, and so its own keys.
    same = take_snapshot(scratch.project).entries[entry.item.position - 1]
    check, code = bench.check(entry, written.command), scratch.project.code(scratch.config)
    (grounds,) = weigh(scratch, [Trial(same, check, code, passed=True, seconds=result.outcome.seconds)])
    if grounds.strength is Strength.HOLLOW:
        return dropped(entry, written, f"the agent's test proves nothing: it {grounds.why}")
    outcome = Outcome.PROVEN if grounds.strength is Strength.STRONG else Outcome.GUESS
    answer = shown(entry, written, outcome, f"passed {PASSES} times; {grounds.why}")
    return replace(answer, strength=grounds.strength)
