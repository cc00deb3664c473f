"""The cancellation token for a part of some larger work."""

import math
import time
from collections.abc import Callable
from threading import Event

_WAIT_SECONDS = 0.05


class CancelToken(Event):
    """Reads as set once it was set, its parent is set, or its condition has held. It never sets its parent.

    Whoever runs a command polls its token, so the condition needs no thread. It is asked at most once in
    `every` seconds.
    """

    def __init__(self, parent: Event, condition: Callable[[], bool] | None = None, every: float = 0) -> None:
        super().__init__()
        self._parent, self._condition, self._every, self._due = parent, condition, every, 0.0

    def is_set(self) -> bool:
        if self._condition and time.monotonic() >= self._due:
            self._due = time.monotonic() + self._every
            if self._condition():
                self.set()
        return super().is_set() or self._parent.is_set()

    def wait(self, timeout: float | None = None) -> bool:
        end = time.monotonic() + (math.inf if timeout is None else timeout)
        while not self.is_set() and (left := end - time.monotonic()) > 0:
            super().wait(min(left, _WAIT_SECONDS))
        return self.is_set()
