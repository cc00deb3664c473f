"""One merged run. Its plugin and its report live in a temporary folder, outside the user's tree."""

import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from featledger.process.command import Outcome, run_command
from featledger.testsuites.batch import javascript, pytests
from featledger.testsuites.batch.plain import Plain
from featledger.testsuites.batch.results import Showing


class _Stalled(Event):
    """Reads as set once the run is cancelled, or its report has not grown for `patience` seconds."""

    def __init__(self, cancel: Event, scratch: Path, patience: float) -> None:
        super().__init__()
        self._cancel, self._scratch, self._patience = cancel, scratch, patience
        self._size, self._grew, self._next_look = 0, time.monotonic(), 0.0

    def is_set(self) -> bool:
        now = time.monotonic()
        if now >= self._next_look:
            self._next_look = now + 0.1
            with suppress(OSError):
                size = sum(entry.stat().st_size for entry in list(os.scandir(self._scratch)))
                self._size, self._grew = size, self._grew if size == self._size else now
        return self._cancel.is_set() or now - self._grew > self._patience


def run_merged(
    plains: Sequence[Plain],
    *,
    root: Path,
    patience: float,
    log: Path,
    cancel: Event,
    on_output: Callable[[bytes], None],
) -> tuple[Outcome, Showing]:
    """`plains` is one of the `mergeable_groups`."""
    kind = pytests if plains[0].runner == "pytest" else javascript
    cwd = (root / plains[0].folder).resolve()
    with TemporaryDirectory(prefix="featledger-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        command = kind.prepare(plains, cwd, scratch)
        stalled = _Stalled(cancel, scratch, patience)
        outcome = run_command(
            command, cwd=cwd, timeout=math.inf, log=log, cancel=stalled, on_output=on_output
        )
        return outcome, kind.read(plains, cwd, scratch, outcome)
