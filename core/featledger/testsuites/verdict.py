"""What a check's exit code and its runners' reports mean, and one line that says so."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from featledger.model.runs import Cause, Verdict
from featledger.model.secrets import mask
from featledger.model.text import duration, shorten
from featledger.process.command import Outcome
from featledger.shell.infallible import CURL, cannot_fail
from featledger.testsuites.console import says_none_ran, tally_in
from featledger.testsuites.faults import shows_breakage, unanswered_prompt, what_is_missing
from featledger.testsuites.named import is_file_argument
from featledger.testsuites.reasons import cause_of, reason_of
from featledger.testsuites.results import CheckResult, Judgement, RunnerReport, Status, TestResult
from featledger.testsuites.runner import Call, all_runners, call_of, direct_commands
from featledger.testsuites.tally import Tally

EXIT_CODE_ALONE = "exit 0, with no report of tests"
_REASON_LENGTH = 120
_ONLY_LISTS = "no test ran: the command only lists or builds them. Drop that option"
_FILTERS = ("cat", "tee", "head", "tail")
_NOTHING_MADE = re.compile(r"g?make(?:\[\d++\])?: (?:[`'].*' is up to date|Nothing to be done for .*)\.")
_MAKE_MOVES = re.compile(r"g?make(?:\[\d++\])?: (?:Entering|Leaving) directory")


def judge(command: str, outcome: Outcome, root: Path, reports: Sequence[RunnerReport] = ()) -> Judgement:
    """Gives an outcome its verdict. `root`, where it ran, tells the project's modules from others'."""
    tests = tuple(test for report in reports for test in report.tests)
    if outcome.stopped is not None:
        what = "timed out" if outcome.stopped is Verdict.TIMEOUT else "cancelled"
        return Judgement(outcome.stopped, f"{what} after {duration(outcome.seconds)}", before_stop=tests)
    if outcome.exit_code == 0:
        judgement = _after_success(command, outcome.text, reports, tests)
    else:
        judgement = _after_failure(command, outcome, root, reports, tests)
    # Masked first: half a secret would not be recognised.
    return replace(judgement, reason=shorten(mask(judgement.reason), _REASON_LENGTH), tests=tests)


def failure_before_hang(result: CheckResult) -> CheckResult | None:
    """A run that timed out, judged by the tests that had failed by then. None if none had."""
    outcome, judgement = result
    tally = Tally.of(test.status for test in judgement.before_stop)
    if judgement.verdict is not Verdict.TIMEOUT or not tally.bad:
        return None
    failure = _failure(str(tally), judgement.before_stop, "")
    return CheckResult(outcome, replace(failure, reason=mask(failure.reason), tests=judgement.before_stop))


def _after_success(
    command: str, text: str, reports: Sequence[RunnerReport], tests: Sequence[TestResult]
) -> Judgement:
    if why := cannot_fail(command):
        return Judgement(Verdict.EMPTY, why)
    if _only_lists(command):
        return Judgement(Verdict.EMPTY, _ONLY_LISTS)
    tally = Tally.of(test.status for test in tests) if reports else tally_in(text, all_runners().values())
    if not (tally and tally.passed) and (missing := unanswered_prompt(text)):
        return Judgement(Verdict.ERROR, "cannot run", missing, Cause.MACHINE)
    if tally and tally.bad:
        return _failure(f"{tally}, yet exit 0: something hides the runner's exit code", tests, text)
    if tally and tally.flaky:
        retried = [test for test in tests if test.status is Status.FLAKY]
        return Judgement(Verdict.FLAKY, str(tally), reason_of(retried, ""), Cause.ASSERTION)
    if tally and tally.hollow:
        return Judgement(Verdict.EMPTY, _no_test_ran(tally, reports, text))
    if shortfall := _unreported(command, text, reports) or _shortfall(command, reports):
        summary, name = shortfall
        return Judgement(Verdict.EMPTY, f"{tally}, but {summary}" if tally else summary, name)
    if tally:
        return Judgement(Verdict.PASS, str(tally) if reports else f"{tally}, by the output alone")
    if says_none_ran(command, text):
        return Judgement(Verdict.EMPTY, _no_test_ran(Tally(), reports, text))
    said = [line for line in text.strip().split("\n") if not _MAKE_MOVES.match(line)]
    if all(map(_NOTHING_MADE.fullmatch, said)):
        return Judgement(Verdict.EMPTY, "no test ran: make had nothing to do. Declare its target .PHONY")
    return Judgement(Verdict.PASS, EXIT_CODE_ALONE)


def _after_failure(
    command: str, outcome: Outcome, root: Path, reports: Sequence[RunnerReport], tests: Sequence[TestResult]
) -> Judgement:
    text, tally = outcome.text, Tally.of(test.status for test in tests)
    reported = tally.bad or (reports and all(report.complete for report in reports))
    counted = tally if reported else tally_in(text, all_runners().values())
    failures = counted.bad if counted else 0
    missing = what_is_missing(text, outcome.exit_code, failures, root, command) or unanswered_prompt(text)
    if missing:
        return Judgement(Verdict.ERROR, "cannot run", missing, Cause.MACHINE)
    if failures:
        return _failure(str(counted), tests, text)
    # A script that ends badly has failed, whether or not it called its tests.
    is_script = any(report.runner not in all_runners() for report in reports)
    if counted and counted.hollow and not is_script and not shows_breakage(text):
        return Judgement(Verdict.EMPTY, _no_test_ran(counted, reports, text))
    if cannot_fail(command) == CURL:
        return Judgement(Verdict.EMPTY, CURL)
    return _failure(f"exit {outcome.exit_code}", (), text)


def _failure(summary: str, tests: Sequence[TestResult], text: str) -> Judgement:
    failed = [test for test in tests if test.status in (Status.FAILED, Status.ERROR)]
    return Judgement(Verdict.FAIL, summary, reason_of(failed, text), cause_of(failed, text))


def _only_lists(command: str) -> bool:
    calls = [call_of(each) for each in direct_commands(command) if each.words[0] not in _FILTERS]
    return bool(calls) and all(call and call.runner.only_lists(call.arguments) for call in calls)


def _unreported(command: str, text: str, reports: Sequence[RunnerReport]) -> tuple[str, str] | None:
    """Our words for a runner that gave no whole result, if there is one."""
    for report in reports:
        if not report.complete and report.runner == "junit":
            return "the command wrote no JUnit report that can be read", ""
        if not report.complete:
            return f"{report.runner} stopped before the end of its tests", ""
    for runner, arguments, _ in _calls(command):
        if all(report.runner != runner.name for report in reports):
            tally = tally_in(text, [runner])
            if tally is None or tally.hollow:
                return f"{runner.name} gave no test's result", ""
            # Counts do not say which tests passed, but fewer than were named cannot be all.
            if tally.passed < sum(
                not is_file_argument(name.text) for name in runner.named(arguments, "", command)
            ):
                return "the command names more tests than that", ""
    return None


def _shortfall(command: str, reports: Sequence[RunnerReport]) -> tuple[str, str] | None:
    """Our words for a test that was asked for and did not pass, and its name."""
    # A workspace may give each package's runner the same arguments, and a name need only be in one of them.
    alike: dict[tuple[str, tuple[str, ...]], list[RunnerReport]] = defaultdict(list)
    for report in reports:
        alike[report.runner, report.arguments].append(report)
    for (name, arguments), group in alike.items():
        tests = [test for report in group for test in report.tests]
        if (runner := all_runners().get(name)) is None:
            if any(test.file in arguments for report in reports for test in report.tests):
                continue  # it handed itself to a runner
            return "a test file was run as a script, and ran no test", ""
        if runner.only_lists(arguments):
            continue
        for named in runner.named(arguments, group[0].cwd, command):
            if what := named.shortfall(tests):
                return f"a test that the command names {what}", named.text
        is_called = any(call.runner is runner for call in _calls(command))
        if is_called and Tally.of(test.status for test in tests).hollow:
            return f"one call of {name} ran no test to a pass", ""
    return None


def _calls(command: str) -> list[Call]:
    """The command's own calls of runners that should run tests."""
    calls = filter(None, map(call_of, direct_commands(command)))
    return [call for call in calls if not call.runner.only_lists(call.arguments)]


def _no_test_ran(tally: Tally, reports: Sequence[RunnerReport], text: str) -> str:
    if tally.skipped:
        return f"no test ran to a pass ({tally.skipped} skipped or xfailed). Enable one, or mend the filter"
    if any(report.runner not in all_runners() for report in reports):
        return "no test ran: the file was run as a plain script. Give it to its test runner"
    for runner in () if reports else all_runners().values():
        if runner.unreported and tally_in(text, [runner]):
            return f"{runner.name} gave no test's result. {runner.unreported}"
    return "no test ran. Point the command's path or filter at a test that exists"
