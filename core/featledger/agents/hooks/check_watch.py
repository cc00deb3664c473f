"""Telling which files of the bound checks a tool call has written, without opening the project.

Every call loads this, so it imports only what the hook has loaded anyway.
"""

from __future__ import annotations

import os
import re
import zlib

from featledger.agents.hooks.prefilter import stat_of
from featledger.store.cache import read_cache, write_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from featledger.agents.hooks.event import Event, ProjectInfo

_MAY_BE_A_TEST = r"(?i)test|spec|check|e2e"
_MOST_WATCHED = 1000  # around a shell command, where each costs a `stat`


class CheckWatch:
    """The record of the checks' files: `stats` by name, and what `accepted_tests` adds to it."""

    def __init__(self, place: ProjectInfo) -> None:
        self._root = place.root
        self._path = os.path.join(place.store, f"tests-{zlib.crc32(os.fsencode(place.root)):08x}.json")
        self.record: dict[str, Any] = read_cache(self._path) or {"stats": {}, "sources": {}}

    def is_due_for_listing(self, event: Event) -> bool:
        """Whether the ledger or the accepted tests have changed, and this call may concern a test."""
        if event.paths and not any(re.search(_MAY_BE_A_TEST, name) for name in self.written(event)):
            return False
        sources = self.record["sources"]
        return not sources or any(stat_of(path) != seen for path, seen in sources.items())

    def written(self, event: Event) -> list[str]:
        return [os.path.realpath(path).removeprefix(f"{self._root}/") for path in event.paths]

    def moved(self, event: Event) -> list[str]:
        """The watched files that changed since the last look, which this then is."""
        stats = self.record["stats"]
        names = self.written(event) or list(stats)[:_MOST_WATCHED]
        now = {name: self.stat(name) for name in names if name in stats}
        moved = [name for name in now if now[name] != stats[name]]
        stats.update(now)
        return moved

    def stat(self, name: str) -> list[int] | None:
        return stat_of(f"{self._root}/{name}")

    def save(self) -> None:
        write_cache(self._path, self.record)
