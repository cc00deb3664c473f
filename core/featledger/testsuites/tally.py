"""What one summary of a test runner says."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from featledger.model.text import plural

NUMBER = r"\d{1,9}"
_COUNT = re.compile(rf"\b({NUMBER}) ([a-z]++)")


@dataclass(frozen=True, slots=True)
class Tally:
    at: int = 0  # where it stands in the output
    passed: int = 0
    failed: int = 0
    errors: int = 0  # files that did not load, and faults outside any test
    skipped: int = 0  # or to do, or expected to fail: none of them proves anything
    packages: int = 0  # that passed, where go does not name their tests
    took: str = ""

    @property
    def bad(self) -> int:
        return self.failed + self.errors

    @property
    def hollow(self) -> bool:
        return not (self.passed or self.packages or self.bad)

    def __str__(self) -> str:
        parts = (
            self.failed and f"{self.failed} failed",
            self.errors and plural(self.errors, "error"),
            self.passed and f"{self.passed} passed",
            self.packages and f"{plural(self.packages, 'package')} passed",
            self.skipped and f"{self.skipped} skipped",
        )
        return ", ".join(part for part in parts if part) + (f" in {self.took}" if self.took else "")


def add_up(tallies: Iterable[Tally]) -> Tally:
    parts = list(tallies)
    return Tally(
        passed=sum(part.passed for part in parts),
        failed=sum(part.failed for part in parts),
        errors=sum(part.errors for part in parts),
        skipped=sum(part.skipped for part in parts),
        packages=sum(part.packages for part in parts),
        took=parts[0].took if len(parts) == 1 else "",
    )


def counts(text: str) -> Counter[str]:
    """Reads "2 passed, 1 skipped" as {"passed": 2, "skipped": 1}."""
    return Counter({word: int(number) for number, word in _COUNT.findall(text)})


def lines(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)
