"""The files of a commit or of the index, read without a checkout."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from featledger.git.objects import SYMLINK, Blobs, read_index, read_tree
from featledger.ledger import task_master
from featledger.ledger.find import NAMES, find_ledger
from featledger.ledger.reader import Ledger, parse_ledger
from featledger.model.errors import LedgerError, LedgerNotFound, UsageError
from featledger.process.temporary import temporary_folder

_MOST_LINKS = 8
_DEEPEST = 5  # parts of a ledger's path, below the folder that the search starts from


@dataclass(frozen=True, slots=True)
class Tree:
    blobs: Blobs
    files: dict[str, tuple[str, str]]  # mode and blob, by path

    def real_name(self, name: str) -> str | None:
        """Where git holds the file's text; None if it holds none."""
        for _ in range(_MOST_LINKS):
            mode, blob = self.files.get(name, ("", ""))
            if mode != SYMLINK:
                return name if mode.startswith("100") else None
            target = os.fsdecode(self.blobs.read(blob, name))
            name = posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
        return None

    def read(self, name: str) -> bytes:
        if not (real := self.real_name(name)):
            raise LedgerNotFound(f"git holds no {name}.")
        return self.blobs.read(self.files[real][1], name)

    def ledger(self, name: str) -> Ledger:
        return parse_ledger(self.read(name), name)

    def find_ledger(self, start: PurePosixPath) -> str | None:
        """The one that a checkout would open: the candidates are laid out in a scratch folder."""
        with temporary_folder() as folder:
            root = folder
            for name in self.files:
                if name.rpartition("/")[2].lower() in (*NAMES, task_master.FILE_NAME):
                    self._lay(name, root, len(start.parts) + _DEEPEST)
            try:
                return self.real_name(find_ledger(root / start, root)[0].relative_to(root).as_posix())
            except LedgerNotFound:
                return None

    def _lay(self, name: str, root: Path, deepest: int) -> None:
        parts = name.split("/")
        if len(parts) > deepest or {"", ".."} & set(parts) or not self.real_name(name):
            return
        try:
            data = self.read(name)
        except LedgerError:
            data = b""  # too large: it still counts, as any broken ledger does
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)


def committed_tree(root: Path, blobs: Blobs, commit: str | None) -> Tree:
    return Tree(blobs, read_tree(root, commit) if commit else {})


def staged_tree(root: Path, blobs: Blobs) -> Tree:
    files = {}
    # Under `commit -a` and `commit PATH`, a hook is given an index of its own.
    for name, mode, blob, stage in read_index(root, os.environ.get("GIT_INDEX_FILE")):
        if stage != "0":
            raise UsageError(f"{name} has an unresolved merge conflict. Resolve it and stage it first.")
        files[name] = mode, blob
    return Tree(blobs, files)
