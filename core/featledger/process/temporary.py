"""Temporary folders that do not outlive a killed process for long."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PREFIX = "featledger-scratch-"


@contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder, removed afterwards. It first clears away those that killed processes left."""
    import psutil

    parent = parent or Path(tempfile.gettempdir())
    for left in parent.glob(f"{_PREFIX}*"):
        owner = left.name.removeprefix(_PREFIX).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory("", f"{_PREFIX}{os.getpid()}-", parent, True) as folder:
        yield Path(folder)
