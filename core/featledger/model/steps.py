"""An item's steps, which many ledgers number by themselves."""

import re
from collections.abc import Iterable, Iterator

# "404: it is gone" and "Step 2 of the wizard opens" begin with no label.
_LABEL = re.compile(
    r"\A\s*(?:\d{1,2}[.)]\s+)?(?:(\*\*)?step ?\d+(?:\1)?(?: ?:|[.)](?!\d)| [-\u2013\u2014])(?:\1)?\s*)?", re.I
)


def unnumbered(step: str) -> str:
    """The step without a label such as "Step 1:" or "1."."""
    return _LABEL.sub("", step) or step


def numbered(steps: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each step's number, and its text without a number of its own."""
    return enumerate(map(unnumbered, steps), 1)
