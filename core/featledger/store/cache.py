"""A file that holds one JSON value and only saves time: if it is missing, stale or damaged, it is ignored.

Every hook call reads one, so this imports nothing that a hook has not loaded anyway.
"""

from __future__ import annotations

import json
import os
import zlib

from featledger import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read_cache(path: str | os.PathLike[str], key: object = None) -> Any:
    """The value that this version of featledger wrote under this key, or None."""
    try:
        with open(path, "rb") as file:
            header, body = file.readline(), file.read()
    except OSError:
        return None
    return json.loads(body) if header == _header(key, body) else None


def write_cache(
    path: str | os.PathLike[str], value: object, key: object = None, *, parents: bool = False
) -> None:
    """Replaces the file in one step, or does nothing if it cannot. `parents` makes its folder if need be."""
    from contextlib import suppress

    from featledger.store.folders import make_folder, write_private

    body = json.dumps(value, separators=(",", ":")).encode()
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        if parents:
            make_folder(os.path.dirname(path))
        write_private(draft, _header(key, body) + body)
        os.replace(draft, path)
    except OSError:
        with suppress(OSError):
            os.unlink(draft)


def _header(key: object, body: bytes) -> bytes:
    return json.dumps([__version__, key, zlib.crc32(body)]).encode() + b"\n"
