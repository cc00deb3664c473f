"""vitest. reporters/preload.cjs reports its results."""

from collections.abc import Sequence

from featledger.testsuites.batch.merger import Merger
from featledger.testsuites.cases import Case, File
from featledger.testsuites.runners._javascript import JavaScriptRunner


class Vitest(JavaScriptRunner):
    name = module = "vitest"
    program = "vitest run"
    precedence, takes_patterns = 1, False
    lists_by_filter = True
    name_flags = ("-t", "--testNamePattern")
    # On a terminal, vitest redraws its counts as it goes, with one space after the label. The last has two.
    summary = r"^ {6}Tests  \S.*+|^No test files found, exiting with code"
    title_joint = "( >)? "  # version 5 joins titles with " > ", and older ones with a space

    def titles(self, case: Case) -> list[str]:
        return [" ".join(case.path), " > ".join(case.path)]

    def matches(self, pattern: str, file: str, test: Sequence[str]) -> bool:
        return super().matches(pattern, file, test) or super().matches(pattern, file, [" > ".join(test)])

    def is_named(self, operand: str, folder: str, file: File) -> bool:
        return operand.lower() in file.name.removeprefix(folder).lower()

    def only_lists(self, arguments: Sequence[str]) -> bool:
        return "list" in arguments[:1] or super().only_lists(arguments)

    def merger(self) -> Merger:
        from featledger.testsuites.runners._jest_merger import JestMerger

        return JestMerger(
            calls=("vitest run", "vitest", "vitest --run"),
            options=r"--(?:reporter=(?:verbose|dot|default)|no-color|run)",
        )


RUNNER = Vitest()
