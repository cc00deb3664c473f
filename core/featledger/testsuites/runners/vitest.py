"""vitest. Its summary is the "Test Files" and "Tests" lines."""

from collections.abc import Iterator, Sequence

from featledger.testsuites.batch.merger import Merger
from featledger.testsuites.cases import File
from featledger.testsuites.runners._javascript import JavaScriptRunner
from featledger.testsuites.tally import NUMBER, Tally, counts, lines

# On a terminal, vitest redraws this block as it goes, with one space after each label. The last has two.
_SUMMARY = lines(
    rf"^ Test Files  (\S.*+)\n {{6}}Tests  (.*+)(?:\nType Errors.*+)?(?:\n ++Errors  ({NUMBER}))?"
)
_NO_FILES = lines(r"^No test files found, exiting with code")


class Vitest(JavaScriptRunner):
    name = module = "vitest"
    program = "vitest run"
    precedence, takes_patterns = 1, False
    name_flags = ("-t", "--testNamePattern")
    failure = r"^ FAIL  \S|Unhandled Errors"

    def is_named(self, operand: str, folder: str, file: File) -> bool:
        return operand.lower() in file.name.removeprefix(folder).lower()

    def only_lists(self, arguments: Sequence[str]) -> bool:
        return "list" in arguments[:1]

    def merger(self) -> Merger:
        from featledger.testsuites.runners._jest_merger import JestMerger

        return JestMerger(
            calls=("vitest run", "vitest", "vitest --run"),
            report_options=("--reporter=default", "--reporter=json", "--outputFile.json={}"),
            dropped=r"--(?:reporter=(?:verbose|dot|default)|no-color|bail=\d++)",
            kept=r"--run",
        )

    def read(self, text: str) -> Iterator[Tally]:
        start = 0
        for found in _SUMMARY.finditer(text):
            files, n = counts(found[1]), counts(found[2])
            testless = text.count("Error: No test suite found in file", start, found.start())
            errors = max(0, files["failed"] - n["failed"] - testless) + int(found[3] or 0)
            yield Tally(found.start(), n["passed"], n["failed"], errors, n["skipped"] + n["todo"])
            start = found.end()
        yield from (Tally(found.start()) for found in _NO_FILES.finditer(text))


RUNNER = Vitest()
