"""A run of a check between its end and its verdict being saved."""

from dataclasses import dataclass
from pathlib import Path

from featledger.model.grounds import NO_GROUNDS, Grounds
from featledger.model.runs import Cause, Verdict, with_reason
from featledger.testsuites.results import CheckResult


@dataclass(frozen=True, slots=True)
class Attempt:
    """A run that has ended, but whose verdict has not yet been saved or applied."""

    number: int | None  # None where the item had no run of its own, so its record is still to be made
    verdict: Verdict
    summary: str
    seconds: float
    log: Path
    code: str
    code_after: str
    exited_cleanly: bool = False
    confirmed: bool = False  # it failed twice, on code that may be held against it
    log_text: str = ""  # to be written along with the record
    crowded: bool = False  # another command ran at the same time, and may have held what it needed
    reason: str = ""
    cause: Cause = Cause.NONE
    control: str = ""  # what a control showed, as one sentence
    failure: CheckResult | None = None  # for a control to compare, where it failed or could not run
    grounds: Grounds = NO_GROUNDS

    @property
    def line(self) -> str:
        return with_reason(self.summary, self.reason)
