"""What an outcome means, and one line that says so."""

import re
from dataclasses import dataclass
from pathlib import Path

from featledger.model.runs import Verdict
from featledger.model.text import duration, shorten
from featledger.process.command import Outcome
from featledger.shell.infallible import CURL, cannot_fail
from featledger.shell.launchers import Call, direct_calls
from featledger.testsuites.faults import shows_breakage, unanswered_prompt, what_is_missing
from featledger.testsuites.readers.registry import READERS, read_summaries
from featledger.testsuites.readers.tally import Tally, add_up

_SUMMARY_LENGTH = 120
_LINES_READ = 30
_PYTEST_FOUND_NOTHING = 5
_COUNTS = re.compile(r"\b\d++ (?:passed|failed|passing|failing|errors?)\b")
_FAILURE = re.compile(r"fail|error", re.IGNORECASE)
_WORDS = re.compile(r"[^\s\u2800-\u28ff]")  # more than npm's spinner


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Verdict
    summary: str


def judge(command: str, outcome: Outcome, root: Path) -> Judgement:
    """`root` is where the command ran. It is read only to tell the project's modules from others'."""
    if outcome.stopped is not None:
        what = "timed out" if outcome.stopped is Verdict.TIMEOUT else "cancelled"
        return Judgement(outcome.stopped, f"{what} after {duration(outcome.seconds)}")
    calls = direct_calls(command)
    tally = _tally(outcome, calls)
    if outcome.exit_code == 0:
        verdict, summary = _after_success(command, outcome.text, calls, tally)
    else:
        verdict, summary = _after_failure(command, outcome, tally, root)
    return Judgement(verdict, shorten(summary, _SUMMARY_LENGTH))


def _after_success(command: str, text: str, calls: list[Call], tally: Tally | None) -> tuple[Verdict, str]:
    if reason := cannot_fail(command):
        return Verdict.EMPTY, reason
    if calls and all(call.only_lists for call in calls):
        return Verdict.EMPTY, "no test ran: the command only lists or builds them. Drop that option"
    if tally is None:
        if missing := unanswered_prompt(text):
            return Verdict.ERROR, f"cannot run: {missing}"
        counts, last = _closing_lines(text)
        return Verdict.PASS, counts or last or f"exit 0 from {command}"
    if tally.bad:
        return Verdict.FAIL, f"{tally}, yet exit 0: something hides the runner's exit code"
    return (Verdict.EMPTY, _no_test_ran(tally)) if tally.hollow else (Verdict.PASS, str(tally))


def _after_failure(command: str, outcome: Outcome, tally: Tally | None, root: Path) -> tuple[Verdict, str]:
    text, failures = outcome.text, tally.bad if tally else 0
    if missing := what_is_missing(text, outcome.exit_code, failures, root) or unanswered_prompt(text):
        return Verdict.ERROR, f"cannot run: {missing}"
    if failures:
        return Verdict.FAIL, str(tally)
    if tally and tally.hollow and not shows_breakage(text):
        return Verdict.EMPTY, _no_test_ran(tally)
    if cannot_fail(command) == CURL:
        return Verdict.EMPTY, CURL
    counts, last = _closing_lines(text)
    if tally is None and _FAILURE.search(counts):
        return Verdict.FAIL, counts
    # The exit code leads, since the words may claim success.
    return Verdict.FAIL, f"exit {outcome.exit_code}" + (f": {last}" if last else f" from {command}")


def _tally(outcome: Outcome, calls: list[Call]) -> Tally | None:
    """The runners' summaries added up, without those that a test merely printed. None if there are none."""
    summaries = read_summaries(outcome.text)
    if len(calls) == 1:
        own = READERS[calls[0].runner]
        summaries = [summary for summary in summaries if summary[0] is own]
        summaries = summaries if own.many else summaries[-1:]
        if not summaries and _ends_silently_without_tests(calls[0], outcome):
            return Tally()
    if outcome.exit_code == 0:
        # A real failure leaves more than a count: the runner names the test, or the count has the last word.
        # A runner whose exit code reaches us directly must show both before we doubt its 0.
        named = {reader for reader in READERS.values() if reader.failure.search(outcome.text)}
        real = all if calls else any
        summaries = [
            (reader, tally)
            for reader, tally in summaries
            if not tally.bad or real((reader in named, tally is summaries[-1][1]))
        ]
    return add_up(tally for _, tally in summaries) if summaries else None


def _ends_silently_without_tests(call: Call, outcome: Outcome) -> bool:
    if call.runner == "pytest":
        return outcome.exit_code == _PYTEST_FOUND_NOTHING
    return "--pass-with-no-tests" in call.arguments and not outcome.text.strip()


def _no_test_ran(tally: Tally) -> str:
    if tally.skipped:
        return f"no test ran to a pass ({tally.skipped} skipped or xfailed). Enable one, or mend the filter"
    return "no test ran. Point the command's path or filter at a test that exists"


def _closing_lines(text: str) -> tuple[str, str]:
    """The last line that counts tests, and the last line with words at all; either may be empty."""
    lines = [line.strip(" =-") for line in reversed(text.rstrip().rsplit("\n", _LINES_READ)[-_LINES_READ:])]
    return next(filter(_COUNTS.search, lines), ""), next(filter(_WORDS.search, lines), "")
