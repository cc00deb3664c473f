"""What earlier replays worked out. Every key names git objects, so an entry never goes stale."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from featledger.model.items import digest
from featledger.store.folders import make_folder


class Cache:
    def __init__(self, folder: Path | None, ledger_name: str) -> None:
        self._file = folder and folder / f"history-{digest(ledger_name)}.cache"
        self._tables: dict[str, dict[str, Any]] = {}
        if self._file:
            with suppress(OSError):
                seal, _, body = self._file.read_bytes().partition(b"\n")
                if seal == _seal(body):
                    self._tables = json.loads(body)
        self._saved = self._size()

    def table(self, name: str) -> dict[str, Any]:
        """Entries may be added, and never changed."""
        return self._tables.setdefault(name, {})

    def save(self) -> None:
        if not self._file or self._size() == self._saved:
            return
        body = json.dumps(self._tables, separators=(",", ":")).encode()
        with suppress(OSError):
            make_folder(self._file.parent)
            with tempfile.TemporaryDirectory(dir=self._file.parent, prefix="history-") as folder:
                draft = Path(folder, "draft")
                draft.write_bytes(_seal(body) + b"\n" + body)
                os.replace(draft, self._file)

    def _size(self) -> int:
        return sum(map(len, self._tables.values()))


def _seal(body: bytes) -> bytes:
    return hashlib.sha256(_version() + body).hexdigest().encode()


@cache
def _version() -> bytes:
    """The code that decides what is cached, so that a new status word needs no version number raised."""
    package = Path(__file__).parents[1]
    sources = [
        *package.glob("history/*.py"),
        *package.glob("ledger/*.py"),
        *package.glob("shell/*.py"),
        package / "model/events.py",
        package / "model/wording.py",
        package / "git/objects.py",
        package / "git/trees.py",
    ]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources))).digest()
