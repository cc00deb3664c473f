"""What a runner's report says of each test, and what a run of a check comes to."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from featledger.model.runs import Cause, Verdict, with_reason

if TYPE_CHECKING:
    from featledger.process.command import Outcome


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"  # a file that did not load, or a fault outside any test
    SKIPPED = "skipped"  # or to do, or marked as expected to fail: none of them proves anything
    FLAKY = "flaky"  # passed only on the runner's retry


class TestResult(NamedTuple):
    id: str  # its groups and its name, joined in the runner's way. Empty for an error outside any test
    file: str  # in full, if the runner names one
    status: Status
    message: str = ""  # why it failed, as the runner has it: not masked
    labels: str = ""  # what else the runner's filter can match: marks, tags, a project's name


class RunnerReport(NamedTuple):
    """One run of one runner."""

    runner: str
    arguments: tuple[str, ...]
    cwd: str
    tests: tuple[TestResult, ...]
    complete: bool  # False if the runner stopped before its end


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Verdict
    summary: str  # only our own words, so that it may be committed
    reason: str = ""  # one masked line of the report or the output, which says why it failed
    cause: Cause = Cause.NONE
    tests: tuple[TestResult, ...] = ()
    before_stop: tuple[TestResult, ...] = ()  # what a run that was stopped had reported by then
    artifacts: Path | None = None  # where the store keeps what a run of `prove` left, if it left anything

    @property
    def line(self) -> str:
        return with_reason(self.summary, self.reason)


class CheckResult(NamedTuple):
    outcome: "Outcome"
    judgement: Judgement
