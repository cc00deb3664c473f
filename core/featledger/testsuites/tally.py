"""How many tests passed, failed and were skipped."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from featledger.model.text import plural
from featledger.testsuites.results import Status


@dataclass(frozen=True, slots=True)
class Tally:
    passed: int = 0
    failed: int = 0
    errors: int = 0
    skipped: int = 0
    flaky: int = 0

    @classmethod
    def of(cls, statuses: Iterable[Status] | Counter[Status]) -> "Tally":
        n = Counter(statuses)
        return cls(n[Status.PASSED], n[Status.FAILED], n[Status.ERROR], n[Status.SKIPPED], n[Status.FLAKY])

    @property
    def bad(self) -> int:
        return self.failed + self.errors

    @property
    def hollow(self) -> bool:
        return not (self.passed or self.flaky or self.bad)

    def __str__(self) -> str:
        parts = (
            self.failed and f"{self.failed} failed",
            self.errors and plural(self.errors, "error"),
            self.flaky and f"{self.flaky} passed only on the runner's retry",
            self.passed and f"{self.passed} passed",
            self.skipped and f"{self.skipped} skipped",
        )
        return ", ".join(part for part in parts if part)
