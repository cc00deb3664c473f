"""What earlier replays worked out. Every key names git objects, so an entry never goes stale."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import featledger
from featledger.model.items import digest
from featledger.store.cache import read_cache, write_cache


class Cache:
    def __init__(self, folder: Path | None, ledger_name: str) -> None:
        self._file = folder and folder / f"history-{digest(ledger_name)}.cache"
        known = read_cache(self._file, _source_stamp()) if self._file else None
        self._tables: dict[str, dict[str, Any]] = known or {}
        self._saved = self._size()

    def table(self, name: str) -> dict[str, Any]:
        """The table of that name. Entries may be added to it, and never changed."""
        return self._tables.setdefault(name, {})

    def save(self) -> None:
        if self._file and self._size() != self._saved:
            write_cache(self._file, self._tables, _source_stamp(), parents=True)

    def _size(self) -> int:
        return sum(map(len, self._tables.values()))


@cache
def _source_stamp() -> str:
    """Changes with any module of the core, so nobody has to list the ones that decide what is cached."""
    folders = os.walk(os.path.dirname(featledger.__file__))
    sources = sorted(f"{top}/{name}" for top, _, names in folders for name in names if name.endswith(".py"))
    return digest(*(f"{status.st_size}:{status.st_mtime_ns}" for status in map(os.stat, sources)))
