"""pytest: its last line, or the progress marks where -qq prints no counts."""

from collections import Counter
from collections.abc import Iterator

from featledger.testsuites.readers.tally import NUMBER, Reader, Tally, counts, lines

_KIND = r"(?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun|subtests [a-z]++)"
_COUNTS = rf"(?:{NUMBER} {_KIND}(?:, )?)++"
_COLLECTED = rf"(?:no|[\d/]++) tests? collected(?: \({NUMBER} deselected\))?(?:, (?:{_COUNTS}))?"
_SUMMARY = lines(rf"^(?:=++ )?({_COUNTS}|no tests ran|{_COLLECTED}) in ([\d.]++s)(?: \([\d:]++\))?(?: =++)?$")
_PROGRESS = lines(r"^([.sxXFE]++) *+\[ *+\d++%\]$")
_NO_SUCH_TEST = lines(r"^ERROR: (?:file or directory )?not found: ")


def _read(text: str) -> Iterator[Tally]:
    end = 0
    for found in _SUMMARY.finditer(text):
        end, n = found.end(), counts(found[1])
        yield Tally(
            found.start(),
            passed=n["passed"],
            failed=n["failed"],
            errors=n["error"] + n["errors"],
            skipped=n["skipped"] + n["xfailed"] + n["xpassed"],
            took=found[2],
        )
    if rows := list(_PROGRESS.finditer(text, end)):
        n = Counter("".join(row[1] for row in rows))
        yield Tally(rows[-1].start(), n["."], n["F"], n["E"], n["s"] + n["x"] + n["X"])
    elif not end and (missing := _NO_SUCH_TEST.search(text)):
        yield Tally(missing.start())


READER = Reader(_read, lines(r"^(?:FAILED|ERROR) \S+?\.py\b|^=++ (?:FAILURES|ERRORS) =|^[.sxX]*+[FE].*%\]$"))
