"""What an outcome means, and one line that says so."""

import re
from dataclasses import dataclass

from featledger.model.runs import Verdict
from featledger.model.text import duration, shorten
from featledger.runner.command import Outcome

_SUMMARY_LENGTH = 120
_LINES_READ = 30
_COUNTS = re.compile(r"\b\d+ (?:passed|failed|passing|failing|errors?)\b")
_FAILURE = re.compile(r"fail|error", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Verdict
    summary: str


def judge(command: str, outcome: Outcome) -> Judgement:
    if outcome.stopped is not None:
        what = "timed out" if outcome.stopped is Verdict.TIMEOUT else "cancelled"
        return Judgement(outcome.stopped, f"{what} after {duration(outcome.seconds)}")
    counts, last = _closing_lines(outcome.text)
    if outcome.exit_code == 0:
        return _judgement(Verdict.PASS, counts or last or f"exit 0 from {command}")
    if _FAILURE.search(counts):
        return _judgement(Verdict.FAIL, counts)
    # The exit code leads, since the words may claim success.
    return _judgement(
        Verdict.FAIL, f"exit {outcome.exit_code}" + (f": {last}" if last else f" from {command}")
    )


def _closing_lines(text: str) -> tuple[str, str]:
    """The last line that counts tests, and the last line with words at all; either may be empty."""
    lines = [line.strip(" =-") for line in reversed(text.rstrip().rsplit("\n", _LINES_READ)[-_LINES_READ:])]
    return next(filter(_COUNTS.search, lines), ""), next(filter(None, lines), "")


def _judgement(verdict: Verdict, summary: str) -> Judgement:
    return Judgement(verdict, shorten(summary, _SUMMARY_LENGTH))
