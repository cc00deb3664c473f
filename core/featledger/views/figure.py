"""The one figure that every front end leads with, and the bar that goes with it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from featledger.model.snapshot import Snapshot
from featledger.views.labels import LABELS, PASSING, STANDINGS, Label

_BAR_ORDER = sorted(
    STANDINGS,
    key=lambda word: (PASSING.index(word) if word in PASSING else len(PASSING), LABELS[word].tone == "dim"),
)


class Figure(NamedTuple):
    """As in "3 of 6 proven". A front end may set the count larger than the rest."""

    proven: int
    rest: str
    caveat: str

    def __str__(self) -> str:
        return f"{self.proven} {self.rest}{self.caveat}"


def figure(snapshot: Snapshot) -> Figure:
    return Figure(snapshot.vcr.proven, f"of {snapshot.wanted} proven", snapshot.vcr.caveat)


def tally(snapshot: Snapshot) -> dict[str, int]:
    """How many items have each standing, in the bar's order: proof, claims, trouble and work, the rest."""
    counts = Counter(entry.standing for entry in snapshot.entries)
    return {word: counts[word] for word in _BAR_ORDER if counts[word]}


def legend_label(standing: str) -> Label:
    return LABELS[standing]._replace(word="in hand") if standing == "leased" else LABELS[standing]


def bar_cells(counts: dict[str, int], cells: int) -> Iterator[tuple[str, int]]:
    """Each standing's cells in a bar. One regression among a thousand items still gets one."""
    spare, total, counted = max(0, cells - len(counts)), sum(counts.values()), 0
    for word, count in counts.items():
        yield word, 1 + spare * (counted + count) // total - spare * counted // total
        counted += count
