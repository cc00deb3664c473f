"""Finding the project without running git: what `locate` found is kept until the files it rests on change.

Loaded on every call.
"""

from __future__ import annotations

import json
import os
import time
import zlib

from featledger.agents.hooks.event import ProjectInfo
from featledger.agents.hooks.prefilter import stat_of
from featledger.store.cache import read_cache, write_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from featledger.project import Project

    Record = dict[str, Any]

_NO_LEDGER_SECONDS = 60  # a new ledger in an unusual place spoils no stamp


class Search:
    """Where one call looks for its project. Each answer is worked out once."""

    def __init__(self, cwd: str, ledger: str | None = None, home: str = "", read_only: bool = False) -> None:
        self.cwd = os.path.realpath(cwd)
        self.ledger = ledger
        self.home = home  # where the agent was started, for when it has left the project
        self.read_only = read_only
        self.former: ProjectInfo | None = None  # what the last call found, if this one had to look again
        self._project: Project | None = None

    def project(self) -> Project | None:
        if self._project is None:
            from featledger.agents.hooks.locate import locate

            self._project = locate(self.cwd, self.ledger, self.home, self.read_only)
        return self._project

    def place(self, afresh: bool = False, keep: bool = True) -> ProjectInfo | None:
        git_dir = _git_dir(self.cwd)
        key = [self.cwd, self.ledger, self.home, git_dir]
        name = f"{zlib.crc32(json.dumps(key).encode()):08x}.json"
        caches = [os.path.join(top, "featledger", "places", name) for top in (git_dir, _state_home()) if top]
        records = {cache: record for cache in caches if (record := read_cache(cache, key))}
        for record in records.values():
            if not afresh and _holds(record):
                return _place_in(record)
            self.former = self.former or _place_in(record)

        from contextlib import suppress

        place, record = self._look()
        if keep and not self.read_only:
            # An agent may be visiting another repository, where we leave nothing.
            repository = self._project and self._project.repository
            own = repository and str(repository.git_dir) == git_dir
            with suppress(OSError):  # it only saves time
                for cache in records:
                    os.unlink(cache)
            write_cache(caches[0 if own else -1], record, key, parents=True)
        return place

    def _look(self) -> tuple[ProjectInfo | None, Record]:
        from featledger.agents.hooks import locate

        if (project := self.project()) is None:
            ledgers = locate.likely_ledgers(self.cwd, self.ledger, self.home)
            record: Record = {"config": "", "ledgers": ledgers, "stamp": _stamp("", ledgers)}
            return None, record | {"place": None, "time": time.time()}
        config, ledgers = locate.settings_file(project), locate.candidates(self.cwd, project)
        # Taken first, so that an edit made meanwhile spoils the record rather than hides behind it.
        stamp = _stamp(config, ledgers)
        place = locate.describe(project)
        place.rivals = () if self.ledger else locate.rivals(self.cwd, project)
        return place, {"config": config, "ledgers": ledgers, "stamp": stamp, "place": vars(place)}


def _holds(record: Record) -> bool:
    if record["place"] is None and not 0 <= time.time() - record["time"] < _NO_LEDGER_SECONDS:
        return False
    return bool(record["stamp"] == _stamp(record["config"], record["ledgers"]))


def _place_in(record: Record) -> ProjectInfo | None:
    if record["place"] is None:
        return None
    place = ProjectInfo(**record["place"])
    vars(place).update({name: tuple(value) for name, value in vars(place).items() if isinstance(value, list)})
    return place


def _stamp(config: str, ledgers: list[str]) -> list[object]:
    present = [path for path in ledgers if os.access(path, os.F_OK)]
    return [present, *(stat_of(config) or ())]


def _git_dir(folder: str) -> str | None:
    """Of the nearest worktree. In a linked worktree or a submodule, `.git` is a file that names it."""
    while True:
        dot_git = os.path.join(folder, ".git")
        if os.path.isdir(dot_git):
            return os.path.realpath(dot_git)
        if os.path.isfile(dot_git):
            with open(dot_git, "rb") as file:
                named = os.path.join(folder, os.fsdecode(file.read()).removeprefix("gitdir:").strip())
            return os.path.realpath(named) if os.path.isdir(named) else None
        if folder == (folder := os.path.dirname(folder)):
            return None


def _state_home() -> str:
    # platformdirs takes longer to import than a whole call may.
    return os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
