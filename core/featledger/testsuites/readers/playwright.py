"""Playwright: the counts that close the list, line and dot reporters."""

from collections.abc import Iterator

from featledger.testsuites.readers.tally import NUMBER, Reader, Tally, counts, lines

_START = lines(r"^Running \d++ tests? using \d++ workers?")
_COUNT = lines(
    rf"^  ({NUMBER} (?:passed|failed|flaky|skipped|interrupted|did not run))(?: \([\d.]++[a-z]++\))?$"
)
_NO_TESTS = lines(r"^Error: No tests found|^Total: \d++ tests? in \d++ files?$")


def _read(text: str) -> Iterator[Tally]:
    # The opening line parts the runs, but `| tail` may have cut it off.
    starts = [0, *(found.start() for found in _START.finditer(text))]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        rows = list(_COUNT.finditer(text, start, end))
        if rows:
            n = counts(" ".join(row[1] for row in rows))
            failed, skipped = n["failed"] + n["interrupted"], n["skipped"] + n["did"]
            yield Tally(rows[-1].start(), n["passed"] + n["flaky"], failed, skipped=skipped)
    yield from (Tally(found.start()) for found in _NO_TESTS.finditer(text))


READER = Reader(_read, lines(r"^  1\) .* › "))
