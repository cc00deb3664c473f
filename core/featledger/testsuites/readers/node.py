"""node --test: the closing counts of the tap and spec reporters."""

from collections.abc import Iterator

from featledger.testsuites.readers.tally import NUMBER, Reader, Tally, lines

_SUMMARY = lines(
    "^" + r"\n".join(rf"[#ℹ] {name} ({NUMBER})" for name in ("pass", "fail", "cancelled", "skipped", "todo"))
)
# A file in which no test ran is itself reported as a test that passed.
_BARE_FILE = lines(r"^(?:✔ |ok \d++ - )\S+\.[cm]?[jt]s(?: \([\d.]++ms\))?$")
_NO_FILES = lines(r"^Could not find '.*'$")


def _read(text: str) -> Iterator[Tally]:
    start = 0
    for found in _SUMMARY.finditer(text):
        passed, failed, cancelled, skipped, todo = map(int, found.groups())
        bare = len(_BARE_FILE.findall(text, start, found.start()))
        yield Tally(found.start(), max(0, passed - bare), failed + cancelled, skipped=skipped + todo)
        start = found.end()
    if missing := _NO_FILES.fullmatch(text.strip()):
        yield Tally(missing.start())


READER = Reader(_read, lines(r"^ *+(?:✖ |not ok \d)"))
