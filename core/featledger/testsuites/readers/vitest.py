"""vitest: the "Test Files" and "Tests" lines."""

from collections.abc import Iterator

from featledger.testsuites.readers.tally import NUMBER, Reader, Tally, counts, lines

# On a terminal, vitest redraws this block as it goes, with one space after each label. The last has two.
_SUMMARY = lines(
    rf"^ Test Files  (\S.*+)\n {{6}}Tests  (.*+)(?:\nType Errors.*+)?(?:\n ++Errors  ({NUMBER}))?"
)
_NO_FILES = lines(r"^No test files found, exiting with code")


def _read(text: str) -> Iterator[Tally]:
    start = 0
    for found in _SUMMARY.finditer(text):
        files, n = counts(found[1]), counts(found[2])
        testless = text.count("Error: No test suite found in file", start, found.start())
        errors = max(0, files["failed"] - n["failed"] - testless) + int(found[3] or 0)
        yield Tally(found.start(), n["passed"], n["failed"], errors, n["skipped"] + n["todo"])
        start = found.end()
    yield from (Tally(found.start()) for found in _NO_FILES.finditer(text))


READER = Reader(_read, lines(r"^ FAIL  \S|Unhandled Errors"))
