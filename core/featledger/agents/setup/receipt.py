"""What each file was before we first changed it, kept in the store's folder for `--uninstall`."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from featledger.agents.setup.changes import Change
from featledger.model.items import digest
from featledger.project import Project
from featledger.store.folders import make_folder, open_private


class Receipt:
    """What set-up wrote, for removing it exactly. A clone has none, and knows our entries by their text."""

    def __init__(self, project: Project) -> None:
        self._path = project.store.folder / f"init-{digest(str(project.root))}.json"
        self._rows: dict[str, tuple[str, str | None]] = {}
        with suppress(OSError, ValueError, TypeError, AttributeError):
            rows = json.loads(self._path.read_bytes()).items()
            self._rows = {name: (written, original) for name, (written, original) in rows}

    def is_unedited(self, path: Path, data: bytes | None) -> bool:
        return data is not None and self._rows.get(str(path), ("", None))[0] == _hash(data)

    def paths(self) -> list[Path]:
        return list(map(Path, self._rows))

    def original(self, path: Path) -> bytes | None:
        text = self._rows[str(path)][1]
        return None if text is None else text.encode("latin-1")

    def record(self, changes: Iterable[Change]) -> None:
        for change in changes:
            original = None if change.original is None else change.original.decode("latin-1")
            self._rows[str(change.path)] = (_hash(change.after or b""), original)
        self._save()

    def forget(self, changes: Iterable[Change]) -> None:
        for change in changes:
            self._rows.pop(str(change.path), None)
        self._save()

    def _save(self) -> None:
        make_folder(self._path.parent)
        with open(self._path, "w", opener=open_private) as file:
            json.dump(self._rows, file)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
