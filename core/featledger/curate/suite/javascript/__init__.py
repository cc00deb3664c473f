"""jest, vitest, Playwright and node --test."""

from featledger.curate.suite.javascript.filters import RUNNERS
from featledger.curate.suite.javascript.finding import FILES, find

__all__ = ["FILES", "RUNNERS", "find"]
