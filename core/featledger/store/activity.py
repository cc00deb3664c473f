"""The log of what agents do in one worktree: JSON lines, since a hook has no time to open SQLite.

Hooks import this on every call, so at the top it imports only what Python has loaded anyway.
"""

from __future__ import annotations

import json
import os
import time
import zlib

from featledger.model.secrets import mask
from featledger.store.folders import make_folder, open_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from featledger.model.activity import Activity, Kind

TEXT_LENGTH = 600
FILE_BYTES = 512 * 1024  # the file before this one is kept too
SHOWN = 500


def activity_path(store: str | os.PathLike[str], root: str | os.PathLike[str]) -> str:
    return os.path.join(store, f"activity-{zlib.crc32(os.fsencode(root)):08x}.jsonl")


def add_activity(
    path: str, source: str, kind: Kind, text: str, id: str | None = None, worker: int = 0
) -> None:
    text = mask(text[: TEXT_LENGTH * 16])
    line: dict[str, object] = {
        "time": time.time(),
        "source": source,
        "kind": kind,
        "text": text[:TEXT_LENGTH],
        "id": id,
    }
    if worker:
        line["worker"] = worker
    make_folder(os.path.dirname(path))
    # One small write to a file opened for appending is never interleaved with another's.
    with open(path, "ab", buffering=0, opener=open_private) as file:
        file.write(json.dumps(line).encode() + b"\n")
        if file.tell() > FILE_BYTES:
            os.replace(path, f"{path}.old")


def read_activity(path: str) -> tuple[Activity, ...]:
    """The latest activity, newest first. A line that is half written is left out."""
    from contextlib import suppress
    from pathlib import Path

    from featledger.model.activity import Activity

    found: list[Activity] = []
    for name in (path, f"{path}.old"):
        with suppress(OSError):
            for line in Path(name).read_bytes().splitlines()[::-1][: SHOWN - len(found)]:
                with suppress(TypeError, ValueError):
                    found.append(Activity(**json.loads(line)))
    return tuple(found)
