"""Finding the project without running git: what `locate` found is kept until the files it rests on change.

Loaded on every call.
"""

from __future__ import annotations

import json
import os
import zlib

from featledger import __version__
from featledger.harness.hooks.event import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from featledger.snapshot import Project


class Search:
    """Where one call looks for its project. Each answer is worked out once."""

    def __init__(self, cwd: str, ledger: str | None = None, home: str = "", read_only: bool = False) -> None:
        self.cwd = os.path.realpath(cwd)
        self.ledger = ledger
        self.home = home  # where the agent was started, for when it has left the project
        self.read_only = read_only
        self._project: Project | None = None

    def project(self) -> Project | None:
        if self._project is None:
            from featledger.harness.hooks.locate import locate

            self._project = locate(self.cwd, self.ledger, self.home, self.read_only)
        return self._project

    def place(self, afresh: bool = False) -> Place | None:
        git_dir = _git_dir(self.cwd)
        key = [__version__, self.cwd, self.ledger, self.home, git_dir]
        name = f"{zlib.crc32(json.dumps(key).encode()):08x}.json"
        caches = [os.path.join(top, "featledger", "places", name) for top in (git_dir, _state_home()) if top]
        for cache in () if afresh else caches:
            if place := _recall(cache, key):
                return place
        if (project := self.project()) is None:
            return None

        from contextlib import suppress

        from featledger.harness.hooks.locate import candidates, describe, settings_file

        # Taken first, so that an edit made meanwhile spoils the record rather than hides behind it.
        config, ledgers = settings_file(project), candidates(self.cwd, project)
        stamp = _stamp(config, ledgers)
        place = describe(project)
        if not self.read_only:
            record = {"key": key, "config": config, "ledgers": ledgers, "stamp": stamp, "place": vars(place)}
            # An agent may be visiting another repository, where we leave nothing.
            own = project.repository and str(project.repository.git_dir) == git_dir
            with suppress(OSError):  # it only saves time
                save_record(caches[0 if own else -1], record)
        return place


def save_record(path: str, record: object) -> None:
    """A reader may meet it half written, and must then treat it as missing."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="ascii") as file:
        file.write(json.dumps(record))


def _recall(cache: str, key: object) -> Place | None:
    try:
        with open(cache, "rb") as file:
            record = json.loads(file.read())
        if record["key"] != key or record["stamp"] != _stamp(record["config"], record["ledgers"]):
            return None
        place = Place(**record["place"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
    vars(place).update({name: tuple(value) for name, value in vars(place).items() if isinstance(value, list)})
    return place


def _stamp(config: str, ledgers: list[str]) -> list[object]:
    present = [path for path in ledgers if os.access(path, os.F_OK)]
    try:
        status = os.stat(config)
    except OSError:
        return [present]
    return [present, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _git_dir(folder: str) -> str | None:
    """Of the nearest worktree. In a linked worktree or a submodule, `.git` is a file that names it."""
    while True:
        mark = os.path.join(folder, ".git")
        if os.path.isdir(mark):
            return os.path.realpath(mark)
        if os.path.isfile(mark):
            with open(mark, "rb") as file:
                named = os.path.join(folder, os.fsdecode(file.read()).removeprefix("gitdir:").strip())
            return os.path.realpath(named) if os.path.isdir(named) else None
        if folder == (folder := os.path.dirname(folder)):
            return None


def _state_home() -> str:
    # platformdirs takes longer to import than a whole call may.
    return os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
