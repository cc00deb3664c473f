"""jest, vitest, Playwright and node --test."""

from featledger.testsuites.discovery.javascript.cases import FILES, find
from featledger.testsuites.discovery.javascript.filters import RUNNERS

__all__ = ["FILES", "RUNNERS", "find"]
