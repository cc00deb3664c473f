"""Folders in the user's cache that outlive a scratch checkout, so that the next one copies no library."""

import fcntl
import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from featledger.model.hashing import sha256

MOST_BYTES_KEPT = 4_000_000_000  # for all projects together
_MOST_IDLE_SECONDS = 30 * 24 * 3600
_MOST_AT_ONCE = 4  # for one project
_ABOUT = "about.json"


@contextmanager
def kept_folder(root: Path) -> Iterator[Path | None]:
    """A folder for this project that no other process is using. None where the cache cannot give one."""
    from platformdirs import user_cache_path

    cache = user_cache_path("featledger").resolve() / "libraries"
    name = sha256(bytes(root)).hexdigest()[:12]
    with ExitStack() as held:
        found = None
        # A script's first line cannot name an interpreter whose path has a space.
        if not (cache.is_relative_to(root) or re.search(r"\s", str(cache))):
            with suppress(OSError):
                cache.mkdir(0o700, parents=True, exist_ok=True)
                if not os.statvfs(cache).f_flag & getattr(os, "ST_NOEXEC", 0):
                    folders = (cache / f"{name}-{number}" for number in range(_MOST_AT_ONCE))
                    found = next((each for each in folders if _take(each, held)), None)
        yield found


def note_use(folder: Path, root: Path, size: int) -> None:
    (folder / _ABOUT).write_text(json.dumps({"root": str(root), "bytes": size}))


def make_room(cache: Path) -> None:
    """Removes the folders of projects that are gone or long unused, and the least recent beyond the cap."""
    room = MOST_BYTES_KEPT
    with suppress(OSError):
        for used, size, folder in sorted(map(_last_use, cache.iterdir()), reverse=True):
            if size <= room and time.time() - used < _MOST_IDLE_SECONDS:
                room -= size
                continue
            with ExitStack() as held:
                if _take(folder, held):
                    shutil.rmtree(folder, ignore_errors=True)


def _last_use(folder: Path) -> tuple[float, int, Path]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        about = json.loads((folder / _ABOUT).read_bytes())
        if os.path.isdir(about["root"]):
            return (folder / _ABOUT).stat().st_mtime, int(about["bytes"]), folder
    return 0, 0, folder


def _take(folder: Path, held: ExitStack) -> bool:
    """Locks the folder until `held` closes or the process dies. False if another has it."""
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        held.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.path.samestat(os.fstat(descriptor), folder.stat())  # its last holder may have removed it
    return False
