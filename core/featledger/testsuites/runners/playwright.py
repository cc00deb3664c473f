"""Playwright. Its summary is the counts that close the list, line and dot reporters."""

from collections.abc import Iterator, Sequence

from featledger.process.command import Outcome
from featledger.testsuites.cases import Case
from featledger.testsuites.runners._javascript import JavaScriptRunner
from featledger.testsuites.tally import NUMBER, Tally, counts, lines

_START = lines(r"^Running \d++ tests? using \d++ workers?")
_COUNT = lines(
    rf"^  ({NUMBER} (?:passed|failed|flaky|skipped|interrupted|did not run))(?: \([\d.]++[a-z]++\))?$"
)
_NO_TESTS = lines(r"^Error: No tests found|^Total: \d++ tests? in \d++ files?$")


class Playwright(JavaScriptRunner):
    name, subcommand = "playwright", "test"
    module, program, drives_browser = "@playwright/test", "playwright test", True
    # It puts the file before the titles, and tags after them.
    title_ends = (r"\.[cm]?[jt]sx? ", "( @|$)")
    name_flags = ("-g", "--grep")
    list_flags = ("--list",)
    failure = r"^  1\) .* › "
    missing = (
        (
            r"(?:E ++playwright\S*?)?Error: [bB]rowserType\.\w++: (?:Executable doesn't exist|Host system)",
            "the browser is not installed. Run `playwright install`",
        ),
    )

    def titles(self, case: Case) -> list[str]:
        return [" ".join(("", case.file.name.rpartition("/")[2], *case.path))]

    def found_no_tests(self, arguments: Sequence[str], outcome: Outcome) -> bool:
        return "--pass-with-no-tests" in arguments and not outcome.text.strip()

    def read(self, text: str) -> Iterator[Tally]:
        # The opening line parts the runs, but `| tail` may have cut it off.
        starts = [0, *(found.start() for found in _START.finditer(text))]
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
            rows = list(_COUNT.finditer(text, start, end))
            if rows:
                n = counts(" ".join(row[1] for row in rows))
                failed, skipped = n["failed"] + n["interrupted"], n["skipped"] + n["did"]
                yield Tally(rows[-1].start(), n["passed"] + n["flaky"], failed, skipped=skipped)
        yield from (Tally(found.start()) for found in _NO_TESTS.finditer(text))


RUNNER = Playwright()
