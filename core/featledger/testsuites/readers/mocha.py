"""mocha: passing, pending and failing."""

from collections.abc import Iterator

from featledger.testsuites.readers.tally import NUMBER, Reader, Tally, lines

_SUMMARY = lines(
    rf"^  ({NUMBER}) passing \(\d++[a-z]{{1,2}}\)$(?:\n  ({NUMBER}) pending$)?(?:\n  ({NUMBER}) failing$)?"
    r"|^Error: No test files found"
)


def _read(text: str) -> Iterator[Tally]:
    for found in _SUMMARY.finditer(text):
        passed, pending, failed = map(int, found.groups("0"))
        yield Tally(found.start(), passed, failed, skipped=pending)


READER = Reader(_read, lines(r"^  1\) \S"))
