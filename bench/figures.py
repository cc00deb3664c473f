"""A measured figure beside its floor and its target."""

from collections.abc import Callable
from statistics import median
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    unit: str
    value: float
    floor: float | None = None  # the same measure of the least program that could do it
    target: float | None = None

    def cells(self) -> list[str]:
        numbers = (self.value, self.floor, self.target)
        shown = [
            "" if number is None else f"{round(number, 2 if number < 10 else 0):g} {self.unit}"
            for number in numbers
        ]
        verdict = "" if self.target is None else "met" if self.value <= self.target else "missed"
        return [self.name, *shown, verdict]


def interleaved(rounds: int, ours: Callable[[], float], floor: Callable[[], float]) -> tuple[float, float]:
    """The median of each, taking turns so that the machine's load hits both alike, after a warm-up."""
    pairs = [(ours(), floor()) for _ in range(rounds + 1)][1:]
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)
