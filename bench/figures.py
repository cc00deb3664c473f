"""A measured figure beside its floor or peer, and its target."""

import math
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

TIMED_OUT = math.inf


class Figure(NamedTuple):
    name: str
    unit: str
    value: float
    other: float | None = None  # the same measure of what it is `beside`
    target: float | None = None  # the most that `value` may be
    beside: str = "floor"
    times: float | None = None  # a target: at most so many times `other`
    faster: float | None = None  # a target: at least so many times faster than `other`

    def __str__(self) -> str:
        return f"{self.name:<50}{self._amount(self.value):>10}  {self._comparison():<42}{self._verdict()}"

    def _amount(self, number: float) -> str:
        return f"{round(number, 2 if number < 10 else 0):g} {self.unit}"

    def _comparison(self) -> str:
        if self.other is None:
            return ""
        if self.other == TIMED_OUT:
            return f"{self.beside} timed out"
        other = f"{self.beside} {self._amount(self.other)}"
        if self.faster:
            return f"{other}: {self.other / self.value:.2f}x faster"
        return f"{other}: {self.value / self.other:.2f}x" if self.other else other

    def _verdict(self) -> str:
        if self.target is not None:
            words, most = f"at most {self._amount(self.target)}", self.target
        elif self.other in (None, TIMED_OUT):
            return ""
        elif self.times:
            words, most = f"at most {self.times:g}x", self.other * self.times
        elif self.faster:
            words, most = f"{self.faster:g}x faster", self.other / self.faster
        else:
            return ""
        return f"target {words}: {'met' if self.value <= most else 'MISSED'}"


def interleaved(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """The median of each, taking turns so that the machine's load hits all alike, after a warm-up."""
    turns = [[measure() for measure in measures] for _ in range(rounds + 1)][1:]
    return [median(column) for column in zip(*turns, strict=True)]


def until_timeout(measure: Callable[[], float]) -> Callable[[], float]:
    """For a peer: once it has timed out, that is its figure, and it is not run again."""
    timed_out = False

    def attempt() -> float:
        nonlocal timed_out
        try:
            return TIMED_OUT if timed_out else measure()
        except TimeoutError:
            timed_out = True
            return TIMED_OUT

    return attempt
