"""Repeating a pass that follows a failure on the same code, so that luck and retries prove nothing."""

from collections.abc import Sequence
from itertools import pairwise

from featledger.model.runs import Verdict

# A test that passes half of the time gets through the first once in 128, and is then known to be flaky.
_AFTER_FAILURE = 8
_AFTER_FLAKE = 20


def passes_needed(earlier: Sequence[Verdict]) -> int:
    """How often in a row a check must pass, given its verdicts on this code, newest first."""
    needed = 1
    for later, verdict in pairwise([None, *earlier]):
        if verdict is Verdict.PASS:
            break
        if verdict is Verdict.FLAKY:
            return _AFTER_FLAKE
        # A failure whose retry was an error turned out to be the machine's.
        if verdict is Verdict.FAIL and later is not Verdict.ERROR:
            needed = _AFTER_FAILURE
    return needed
