"""Repeating a pass that follows a failure on the same code, so that luck and retries prove nothing."""

from collections.abc import Sequence

from featledger.model.runs import Verdict

# A test that passes half of the time gets through the first once in 128, and is then known to be flaky.
_AFTER_FAILURE = 8
_AFTER_FLAKE = 20


def passes_needed(earlier: Sequence[Verdict]) -> int:
    """How often in a row a check must pass, given its verdicts on this code, newest first."""
    needed = 1
    for verdict in earlier:
        if verdict is Verdict.PASS:
            break
        if verdict is Verdict.FLAKY:
            return _AFTER_FLAKE
        # Also one that its control put down to the machine, since bad luck looks the same.
        if verdict is Verdict.FAIL:
            needed = _AFTER_FAILURE
    return needed
