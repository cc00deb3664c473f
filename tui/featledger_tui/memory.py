"""When garbage is collected, and what is given back to the system then."""

import gc
import sys
import time
from contextlib import suppress

from rich import cells
from textual._styles_cache import StylesCache

SWEEP_SECONDS = 10
_SWITCH_SECONDS = 0.001  # a key's answer waits this long for another thread, after each system call
_YOUNG_OBJECTS, _NEVER = 3000, 2**30
_M_ARENA_MAX = -8
_KEYS_RESTED_SECONDS = 3
_OVERDUE = 3  # collections of the middle generation; keys that never rest must not let garbage pile up


class GcTuning:
    """Puts off full garbage collections until the keys rest: at 20,000 items one stops all for 200 ms."""

    def __init__(self) -> None:
        self._last_key = 0.0

    def apply(self) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS)
        _ask_allocator("mallopt", _M_ARENA_MAX, 1)  # or each thread has a heap, which stays at its peak
        gc.freeze()  # what the imports built lives for ever
        gc.set_threshold(_YOUNG_OBJECTS, 10, _NEVER)
        gc.enable()

    def key_pressed(self) -> None:
        self._last_key = time.monotonic()

    def sweep(self) -> None:
        # Textual caches this method with its instance, and so keeps the painted lines of 1,024 dead toasts.
        with suppress(AttributeError):
            StylesCache.get_inner_outer.cache_clear()
            cells.cached_cell_len.cache_clear()  # the last 4,096 texts, most of them long gone
        aged = gc.get_count()[2]
        keys_rest = time.monotonic() - self._last_key > _KEYS_RESTED_SECONDS
        if aged >= (1 if keys_rest else _OVERDUE):
            gc.collect()
            _ask_allocator("malloc_trim", 0)  # or it would keep what was freed


def _ask_allocator(function: str, *numbers: int) -> None:
    """Call a function of glibc's allocator. Other C libraries lack it, or ignore it."""
    with suppress(ImportError, OSError, AttributeError):
        import ctypes

        getattr(ctypes.CDLL(None), function)(*numbers)
