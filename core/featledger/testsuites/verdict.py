"""What an outcome means, and one line that says so."""

import re
from dataclasses import dataclass
from pathlib import Path

from featledger.model.runs import Cause, Verdict, with_reason
from featledger.model.secrets import mask
from featledger.model.text import duration, shorten
from featledger.process.command import Outcome
from featledger.shell.infallible import CURL, cannot_fail
from featledger.testsuites.faults import shows_breakage, unanswered_prompt, what_is_missing
from featledger.testsuites.results import TestResult
from featledger.testsuites.runner import Call, all_runners, call_of, direct_commands
from featledger.testsuites.tally import Tally, add_up

_SUMMARY_LENGTH = 120
_LINES_READ = 30
_COUNTS = re.compile(r"\b\d++ (?:passed|failed|passing|failing|errors?)\b")
_FAILURE = re.compile(r"fail|error", re.IGNORECASE)
_WORDS = re.compile(r"[^\s\u2800-\u28ff]")  # more than npm's spinner


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Verdict
    summary: str  # only our own words, so that it may be committed
    reason: str = ""  # one masked line of the report or the output, which says why it failed
    cause: Cause = Cause.NONE
    tests: tuple[TestResult, ...] = ()

    @property
    def line(self) -> str:
        return with_reason(self.summary, self.reason)


def judge(command: str, outcome: Outcome, root: Path) -> Judgement:
    """Gives an outcome its verdict. `root`, where it ran, tells the project's modules from others'."""
    if outcome.stopped is not None:
        what = "timed out" if outcome.stopped is Verdict.TIMEOUT else "cancelled"
        return Judgement(outcome.stopped, f"{what} after {duration(outcome.seconds)}")
    found = [call_of(each) for each in direct_commands(command)]
    calls = [call for call in found if call] if all(found) else []
    tally = _tally(outcome, calls)
    if outcome.exit_code == 0:
        verdict, summary = _after_success(command, outcome.text, calls, tally)
    else:
        verdict, summary = _after_failure(command, outcome, tally, root)
    cause = {Verdict.FAIL: Cause.ASSERTION, Verdict.ERROR: Cause.MACHINE}.get(verdict, Cause.NONE)
    summary, _, reason = summary.partition(": ") if cause is not Cause.NONE else (summary, "", "")
    return Judgement(verdict, summary, shorten(mask(reason), _SUMMARY_LENGTH), cause)


def _after_success(command: str, text: str, calls: list[Call], tally: Tally | None) -> tuple[Verdict, str]:
    if reason := cannot_fail(command):
        return Verdict.EMPTY, reason
    if calls and all(call.runner.only_lists(call.arguments) for call in calls):
        return Verdict.EMPTY, "no test ran: the command only lists or builds them. Drop that option"
    if tally is None:
        if missing := unanswered_prompt(text):
            return Verdict.ERROR, f"cannot run: {missing}"
        return Verdict.PASS, "exit 0, with no report of tests"
    if tally.bad:
        return Verdict.FAIL, f"{tally}, yet exit 0: something hides the runner's exit code"
    return (Verdict.EMPTY, _no_test_ran(tally)) if tally.hollow else (Verdict.PASS, str(tally))


def _after_failure(command: str, outcome: Outcome, tally: Tally | None, root: Path) -> tuple[Verdict, str]:
    text, failures = outcome.text, tally.bad if tally else 0
    if missing := what_is_missing(text, outcome.exit_code, failures, root, command) or unanswered_prompt(
        text
    ):
        return Verdict.ERROR, f"cannot run: {missing}"
    if failures:
        return Verdict.FAIL, str(tally)
    if tally and tally.hollow and not shows_breakage(text):
        return Verdict.EMPTY, _no_test_ran(tally)
    if cannot_fail(command) == CURL:
        return Verdict.EMPTY, CURL
    counts, last = _closing_lines(text)
    last = counts if tally is None and _FAILURE.search(counts) else last
    # The exit code leads, since the words may claim success.
    return Verdict.FAIL, f"exit {outcome.exit_code}" + (f": {last}" if last else "")


def _tally(outcome: Outcome, calls: list[Call]) -> Tally | None:
    """The runners' summaries added up, without those that a test merely printed. None if there are none."""
    runners = [calls[0].runner] if len(calls) == 1 else list(all_runners().values())
    summaries = [(runner, tally) for runner in runners for tally in runner.read(outcome.text)]
    summaries.sort(key=lambda summary: summary[1].at)
    if len(calls) == 1:
        summaries = summaries if runners[0].many_summaries else summaries[-1:]
        if not summaries and runners[0].found_no_tests(calls[0].arguments, outcome):
            return Tally()
    if outcome.exit_code == 0:
        # A real failure leaves more than a count: the runner names the test, or the count has the last word.
        # A runner whose exit code reaches us directly must show both before we doubt its 0.
        named = {runner for runner in runners if re.search(runner.failure, outcome.text, re.MULTILINE)}
        real = all if calls else any
        summaries = [
            (runner, tally)
            for runner, tally in summaries
            if not tally.bad or real((runner in named, tally is summaries[-1][1]))
        ]
    return add_up(tally for _, tally in summaries) if summaries else None


def _no_test_ran(tally: Tally) -> str:
    if tally.skipped:
        return f"no test ran to a pass ({tally.skipped} skipped or xfailed). Enable one, or mend the filter"
    return "no test ran. Point the command's path or filter at a test that exists"


def _closing_lines(text: str) -> tuple[str, str]:
    """The last line that counts tests, and the last line with words at all; either may be empty."""
    lines = [line.strip(" =-") for line in reversed(text.rstrip().rsplit("\n", _LINES_READ)[-_LINES_READ:])]
    return next(filter(_COUNTS.search, lines), ""), next(filter(_WORDS.search, lines), "")
