"""jest. Its summary is the "Test Suites:" and "Tests:" lines."""

from collections.abc import Iterator

from featledger.testsuites.batch.merger import Merger
from featledger.testsuites.runners._javascript import JavaScriptRunner
from featledger.testsuites.tally import Tally, counts, lines

# On a terminal, jest redraws this block as it goes. Only the last one is followed by "Ran all test suites".
_SUMMARY = lines(r"^Test Suites: (.*total)\nTests: ++(.*total)$(?:\nSnapshots:.*+\nTime:.*+(\nRan all )?)?")
_NO_FILES = lines(r"(?:^|to run\.\.\.)No tests found(?:, exiting with code| related to)")


class Jest(JavaScriptRunner):
    name = program = "jest"
    module = "@jest/globals"
    name_flags = ("-t", "--testNamePattern")
    list_flags = ("--listTests",)
    failure = r"^ ?FAIL \s?\S"
    missing = ((r"Test environment (\S++) cannot be found", "{} is not installed"),)

    def merger(self) -> Merger:
        from featledger.testsuites.runners._jest_merger import JestMerger

        return JestMerger(
            calls=("jest",),
            report_options=("--json", "--outputFile={}"),
            dropped=r"--(?:verbose|colors|no-colors?|bail=\d++)",
            kept=r"-i|--(?:ci|runInBand|silent|forceExit|runTestsByPath|no-coverage)",
            ignores_case=True,
        )

    def read(self, text: str) -> Iterator[Tally]:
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


RUNNER = Jest()
