"""unittest: "Ran 3 tests", and the verdict two lines below."""

import re
from collections import Counter
from collections.abc import Iterator

from featledger.testsuites.readers.tally import NUMBER, Reader, Tally, lines

_SUMMARY = lines(
    rf"^(?:(?P<marks>[.sxuFE]++)\n-{{70}}\n)?Ran (?P<ran>{NUMBER}) tests? in (?P<took>[\d.]++s)\n\n"
    r"(?:OK|FAILED|NO TESTS RAN)(?P<details> \(.*+)?$"
)
_DETAIL = re.compile(rf"[(,] ?([a-z ]{{1,30}})=({NUMBER})")


def _read(text: str) -> Iterator[Tally]:
    for found in _SUMMARY.finditer(text):
        n = Counter({name: int(number) for name, number in _DETAIL.findall(found["details"] or "")})
        failed, skipped = n["failures"] + n["unexpected successes"], n["skipped"] + n["expected failures"]
        # A skipped class or subtest counts as skipped without counting as run, so the dots may know better.
        passed = max(int(found["ran"]) - n.total(), (found["marks"] or "").count("."))
        yield Tally(found.start(), passed, failed, n["errors"], skipped, took=found["took"])


READER = Reader(_read, lines(r"^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): "))
