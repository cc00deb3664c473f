"""Letting the passes of a sweep wait for each other, so that their controls share checkouts."""

import time
from collections.abc import Sequence
from threading import Lock

from featledger.gate.checks import Checker
from featledger.gate.settle import Tried
from featledger.model.runs import Verdict

_RATIO = 4  # preparing checkouts may take a fifth of the time
_MOST_SECONDS = 20


class Gathering:
    """Passes wait only after controls that were slow to prepare, or if nobody watches. It is thread-safe."""

    def __init__(self, checker: Checker) -> None:
        self.worthwhile = False  # if not, each pass meets its controls at once
        self._checker, self._lock = checker, Lock()
        self._waiting: list[Tried] = []
        self._until = self._least = 0.0

    def wait_for(self, seconds: float) -> None:
        """Lets passes wait this long in any case."""
        self.worthwhile, self._least, self._until = True, seconds, time.monotonic() + seconds

    def weigh(self, tried: Sequence[Tried]) -> list[Tried]:
        """Takes attempts, and returns those of them and of earlier ones that now have their grounds."""
        with self._lock:
            self._waiting += [each for each in tried if each[1].verdict is Verdict.PASS]
            is_early = self.worthwhile and time.monotonic() < self._until
        others = [each for each in tried if each[1].verdict is not Verdict.PASS]
        return self._with_grounds([] if is_early else self.take(), others)

    def weigh_the_rest(self) -> list[Tried]:
        return self._with_grounds(self.take(), [])

    def take(self) -> list[Tried]:
        with self._lock:
            taken, self._waiting = self._waiting, []
        return taken

    def _with_grounds(self, passes: list[Tried], others: list[Tried]) -> list[Tried]:
        if not (passes or others):
            return []
        scratch = self._checker.scratch
        before = scratch.seconds_preparing
        try:
            weighed = self._checker.with_grounds(passes + others)
        except BaseException:
            with self._lock:
                self._waiting += passes + others  # for the sweep to close their runs
            raise
        if passes:
            earned = min(_MOST_SECONDS, _RATIO * (scratch.seconds_preparing - before))
            self._until = time.monotonic() + max(self._least, earned)
        return weighed
