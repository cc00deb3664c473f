"""Python's threads share one core, so long work stands still while somebody waits for the screen."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from threading import get_ident
from typing import TypeVar

_DRAWING_SECONDS = 0.1
# However busy the screen is, background work gets one turn after each such pause.
_LONGEST_PAUSE, _TURN_SECONDS = 1.0, 0.1

_Item = TypeVar("_Item")
_turn_ends: ContextVar[float | None] = ContextVar("turn_ends", default=None)  # None in the foreground
_urgent_threads: set[int] = set()
_drawn_by = 0.0


def make_room() -> None:
    """For something that is about to be drawn."""
    global _drawn_by
    _drawn_by = time.monotonic() + _DRAWING_SECONDS


@contextmanager
def urgently() -> Iterator[None]:
    """For work whose result is then drawn."""
    _urgent_threads.add(get_ident())
    try:
        yield
    finally:
        make_room()
        _urgent_threads.discard(get_ident())


@contextmanager
def in_background() -> Iterator[None]:
    token = _turn_ends.set(0.0)
    try:
        yield
    finally:
        _turn_ends.reset(token)


def paced(items: Iterable[_Item], every: int = 1) -> Iterator[_Item]:
    """In the background, it gives way after `every` items. Elsewhere it costs nothing."""
    rest = iter(items)
    if _turn_ends.get() is None:
        return rest
    batches = iter(lambda: tuple(islice(rest, every)), ())
    return chain.from_iterable(map(_after_others, batches))


def _after_others(item: _Item) -> _Item:
    began = now = time.monotonic()
    while (_urgent_threads or now < _drawn_by) and now > (_turn_ends.get() or 0.0):
        time.sleep(0.01)
        if (now := time.monotonic()) > began + _LONGEST_PAUSE:
            _turn_ends.set(now + _TURN_SECONDS)
    return item
