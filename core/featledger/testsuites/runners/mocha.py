"""mocha. Its counts of passing, pending and failing tests are read, but its files are not searched."""

from collections.abc import Iterator

from featledger.testsuites.runner import Runner
from featledger.testsuites.tally import NUMBER, Tally, lines

_SUMMARY = lines(
    rf"^  ({NUMBER}) passing \(\d++[a-z]{{1,2}}\)$(?:\n  ({NUMBER}) pending$)?(?:\n  ({NUMBER}) failing$)?"
    r"|^Error: No test files found"
)


class Mocha(Runner):
    name = "mocha"
    list_flags = ("--dry-run",)
    failure = r"^  1\) \S"

    def read(self, text: str) -> Iterator[Tally]:
        for found in _SUMMARY.finditer(text):
            passed, pending, failed = map(int, found.groups("0"))
            yield Tally(found.start(), passed, failed, skipped=pending)


RUNNER = Mocha()
