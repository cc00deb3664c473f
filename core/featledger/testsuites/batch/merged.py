"""One merged run. Its plugin and its report live in a temporary folder, outside the user's tree."""

import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from featledger.process.cancel import CancelToken
from featledger.process.command import Outcome, run_command
from featledger.testsuites.batch.merger import Plain, Showing


def _stall_detector(folder: Path, patience: float) -> Callable[[], bool]:
    """Tells whether the files in the folder have not grown for `patience` seconds."""
    size, grew = 0, time.monotonic()

    def has_stalled() -> bool:
        nonlocal size, grew
        with suppress(OSError):
            if (total := sum(entry.stat().st_size for entry in list(os.scandir(folder)))) != size:
                size, grew = total, time.monotonic()
        return time.monotonic() - grew > patience

    return has_stalled


def run_merged(
    plains: Sequence[Plain],
    *,
    root: Path,
    patience: float,
    log: Path,
    cancel: Event,
    on_output: Callable[[bytes], None],
) -> tuple[Outcome, Showing]:
    """Runs one of the `mergeable_groups` as one command, and reads its report."""
    merger = plains[0].merger
    cwd = (root / plains[0].folder).resolve()
    with TemporaryDirectory(prefix="featledger-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        command = merger.prepare(plains, cwd, scratch)
        stalled = CancelToken(cancel, _stall_detector(scratch, patience), every=0.1)
        outcome = run_command(
            command, cwd=cwd, timeout=math.inf, log=log, cancel=stalled, on_output=on_output
        )
        return outcome, merger.read(plains, cwd, scratch, outcome)
