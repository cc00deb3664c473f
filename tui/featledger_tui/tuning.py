"""Python's own settings, for a process that must answer keys while it reads large ledgers."""

import gc
import sys
import time

SWEEP_SECONDS = 10
_SWITCH_SECONDS = 0.001  # a key's answer waits this long for another thread, after each system call
_YOUNG_OBJECTS, _NEVER = 3000, 2**30
_KEYS_RESTED_SECONDS = 3
_OVERDUE = 3  # collections of the middle generation; keys that never rest must not let garbage pile up


class Tuning:
    """A full collection stops every thread, for 200 ms at 20,000 items, so it waits until the keys rest."""

    def __init__(self) -> None:
        self._last_key = 0.0

    def apply(self) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.freeze()  # what the imports built lives for ever
        gc.set_threshold(_YOUNG_OBJECTS, 10, _NEVER)
        gc.enable()

    def key_pressed(self) -> None:
        self._last_key = time.monotonic()

    def sweep(self) -> None:
        aged = gc.get_count()[2]
        keys_rest = time.monotonic() - self._last_key > _KEYS_RESTED_SECONDS
        if aged >= (1 if keys_rest else _OVERDUE):
            gc.collect()
