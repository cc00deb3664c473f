"""Reading a database without a trace. Even a read-only connection would create its WAL files."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

_ATTEMPTS = 20


def copy_to_memory(path: Path, patience: float) -> sqlite3.Connection:
    """The database as it is now, or an empty one if there is none."""
    for _ in range(_ATTEMPTS):
        copy, before = sqlite3.connect(":memory:", isolation_level=None), _state(path)
        if before is None:
            return copy
        # With no WAL there is no writer. One that comes or goes meanwhile shows in the state.
        in_use = before[0]
        address = f"{path.absolute().as_uri()}?mode=ro&{'readonly_shm' if in_use else 'immutable'}=1"
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=patience)) as source:
                source.execute("BEGIN")
                source.execute("PRAGMA user_version")  # unlike `backup`, this does not wait for ever
                source.backup(copy)
            if in_use or _state(path) == before:
                return copy
        except sqlite3.Error:
            if _state(path) == before:
                copy.close()
                raise
        copy.close()
    raise sqlite3.OperationalError("it is being written without pause")


def _state(path: Path) -> tuple[bool, int] | None:
    """Whether the database has its WAL files, and when it was last written."""
    try:
        return all(os.path.exists(f"{path}-{end}") for end in ("wal", "shm")), path.stat().st_mtime_ns
    except OSError:
        return None
