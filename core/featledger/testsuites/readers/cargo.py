"""cargo test: one "test result" per target, doc-tests included."""

from collections.abc import Iterator

from featledger.testsuites.readers.tally import Reader, Tally, counts, lines

_SUMMARY = lines(
    r"^test result: (?:ok|FAILED)\. (\d++ passed; \d++ failed; .*+)"
    r"|^\d++ tests?, \d++ benchmarks?$|^error: no test target (?:named|matches)"
)


def _read(text: str) -> Iterator[Tally]:
    for found in _SUMMARY.finditer(text):
        n = counts(found[1] or "")
        yield Tally(found.start(), n["passed"], n["failed"], skipped=n["ignored"])


READER = Reader(_read, lines(r"^failures:$"), many=True)
