"""jest: the "Test Suites:" and "Tests:" lines."""

from collections.abc import Iterator

from featledger.testsuites.readers.tally import Reader, Tally, counts, lines

# On a terminal, jest redraws this block as it goes. Only the last one is followed by "Ran all test suites".
_SUMMARY = lines(r"^Test Suites: (.*total)\nTests: ++(.*total)$(?:\nSnapshots:.*+\nTime:.*+(\nRan all )?)?")
_NO_FILES = lines(r"(?:^|to run\.\.\.)No tests found(?:, exiting with code| related to)")


def _read(text: str) -> Iterator[Tally]:
    blocks = list(_SUMMARY.finditer(text))
    start = 0
    for found in blocks:
        if found[3] or found is blocks[-1]:
            files, n = counts(found[1]), counts(found[2])
            testless = text.count("Your test suite must contain at least one test.", start, found.start())
            unloaded = max(0, files["failed"] - n["failed"] - testless)
            yield Tally(found.start(), n["passed"], n["failed"], unloaded, n["skipped"] + n["todo"])
            start = found.end()
    yield from (Tally(found.start()) for found in _NO_FILES.finditer(text))


READER = Reader(_read, lines(r"^ ?FAIL \s?\S"))
