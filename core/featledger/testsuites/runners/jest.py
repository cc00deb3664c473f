"""jest. reporters/preload.cjs reports its results."""

from featledger.testsuites.batch.merger import Merger
from featledger.testsuites.runners._javascript import JavaScriptRunner


class Jest(JavaScriptRunner):
    name = program = "jest"
    module = "@jest/globals"
    lists_by_filter = True
    name_flags = ("-t", "--testNamePattern")
    list_flags = ("--listTests", "--showConfig", "--clearCache")
    # On a terminal, jest redraws its counts as it goes. Only the last are followed by "Ran all test suites".
    summary = r"^Tests: .*+\nSnapshots:.*+\nTime:.*+\nRan all |No tests found, exiting with code"
    missing = ((r"Test environment (\S++) cannot be found", "{} is not installed"),)

    def merger(self) -> Merger:
        from featledger.testsuites.runners._jest_merger import JestMerger

        return JestMerger(
            calls=("jest",),
            options=r"-i|--(?:verbose|colors|no-colors?|ci|runInBand|silent|forceExit|runTestsByPath|no-coverage)",
            ignores_case=True,
        )


RUNNER = Jest()
