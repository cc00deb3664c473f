"""Whether a tool call is worth opening the project for. It reads what `ProtectedScan` last wrote down.

Every call loads this, so it imports only what the hook has loaded anyway.
"""

from __future__ import annotations

import json
import os
import re
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from featledger.agents.hooks.event import Event, ProjectInfo

# The verbs that belong to a person, each with the word that makes it so where only a part of it does.
PERSONAL: dict[str, tuple[str, ...]] = {
    "accept": (),
    "restore": (),
    "attest": (),
    "edit": (),
    "deprecate": (),
    "reopen": (),
    "undo": (),
    "redo": (),
    "backlog": ("drop", "answer"),
    "lesson": ("accept", "reject"),
    "insight": ("accept", "reject"),
    "lint": ("--dismiss",),
    "init": ("--uninstall",),
}
# Our config, the store, the lessons, and the agents' and git's hooks; also whatever is outside the root.
_MAY_BE_OURS = r"^\.|(?:^|/)pre-commit$|^(?i:lessons\.md)$"


def may_deny(place: ProjectInfo, event: Event) -> bool:
    """Whether a guard might deny this call, or the last scan of protected files is out of date."""
    if _first_look_can_wait(place, event):
        return False
    scan = read_last_scan(place.store, place.root)
    if not _is_current(scan) or _may_be_personal(event.command or ""):
        return True
    patterns = scan["patterns"] if event.paths else ()
    return any(
        name in scan["stats"]
        or name in scan["sealed"]
        or is_inside(name, place.store)
        or any(re.search(pattern, os.path.relpath(name, place.root)) for pattern in patterns)
        or is_same_file(name, place.ledger)
        for path in event.paths
        for name in spellings(path)
    )


def may_be_caught(place: ProjectInfo, event: Event) -> bool:
    return not (_first_look_can_wait(place, event) or _is_current(read_last_scan(place.store, place.root)))


def may_start(place: ProjectInfo, event: Event) -> bool:
    """Whether this call may start an item, or the ledger has changed since the last scan."""
    command = event.command or ""
    if event.started or ("featledger" in command and "start" in command):
        return True
    if event.command is None:
        return any(is_same_file(path, place.ledger) for path in event.paths)
    seen = read_last_scan(place.store, place.root).get("stats", {})
    return bool(seen.get(place.ledger) != stat_of(place.ledger))


def _first_look_can_wait(place: ProjectInfo, event: Event) -> bool:
    """Whether the slow first scan can be put off, as it can for an edit that no guard cares about."""
    if event.command is not None or not event.paths or os.path.exists(watch_path(place.store, place.root)):
        return False
    return not any(
        is_same_file(path, place.ledger) or re.search(regex, os.path.relpath(path, place.root))
        for written in event.paths
        for path in spellings(written)
        for regex in (_MAY_BE_OURS, *place.protected)
    )


def _may_be_personal(command: str) -> bool:
    return "featledger" in command and any(
        word in command for verb, words in PERSONAL.items() for word in words or (verb,)
    )


def watch_path(store: str, root: str) -> str:
    return os.path.join(store, f"watch-{zlib.crc32(os.fsencode(root)):08x}.json")


def read_last_scan(store: str, root: str) -> dict[str, Any]:
    """What the last scan of the protected files wrote down. Empty before the first."""
    try:
        with open(watch_path(store, root), "rb") as file:
            return dict(json.load(file))
    except (OSError, TypeError, ValueError):
        return {}


def _is_current(scan: dict[str, Any]) -> bool:
    return "stats" in scan and all(stat_of(path) == seen for path, seen in scan["stats"].items())


def stat_of(path: str) -> list[int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def spellings(path: str) -> set[str]:
    """Where a write may land. A tool may or may not follow the last link, or fold `..` before any link."""
    found = set()
    for each in (path, os.path.normpath(path)):
        folder, name = os.path.split(each)
        found |= {os.path.realpath(each), os.path.join(os.path.realpath(folder), name)}
    return found


def is_inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{os.path.realpath(folder)}/")


def is_same_file(path: str, other: str) -> bool:
    try:
        return os.path.samefile(path, other)
    except OSError:
        return False
