"""The time axis of the charts, on which long pauses are shortened."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

_PAUSE = 3600  # seconds; a longer one is drawn this long, or a weekend would squash the work
PAUSES_NOTE = "pauses over 1 h are shortened"


def has_pauses(times: Sequence[float]) -> bool:
    return any(later - earlier > _PAUSE for earlier, later in pairwise(times))


def offsets(times: Sequence[float]) -> list[float]:
    """How far along the axis each of these rising times lies. Those of one second still lie apart."""
    return [0.0, *accumulate(max(1.0, min(later - earlier, _PAUSE)) for earlier, later in pairwise(times))]
