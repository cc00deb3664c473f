"""Python's garbage collector, kept out of work that builds many objects and leaves no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """It would search the growing heap again and again: a fifth of a large snapshot's time."""
    was_on = gc.isenabled()
    if was_on:  # or another thread's pause could end in between, and ours leave it off for good
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
