"""What the known test runners report, read from their output alone."""

from featledger.testsuites.readers import cargo, go, jest, mocha, node, playwright, pytest, unittest, vitest
from featledger.testsuites.readers.tally import Reader, Tally

READERS = {
    "pytest": pytest.READER,
    "unittest": unittest.READER,
    "jest": jest.READER,
    "vitest": vitest.READER,
    "node": node.READER,
    "mocha": mocha.READER,
    "playwright": playwright.READER,
    "cargo": cargo.READER,
    "go": go.READER,
}


def read_summaries(text: str) -> list[tuple[Reader, Tally]]:
    """Every summary in the output, in order."""
    found = [(reader, tally) for reader in READERS.values() for tally in reader.read(text)]
    return sorted(found, key=lambda summary: summary[1].at)
