"""What a job's worktree borrowed from the person's tree, and the environment that keeps its commands in it.

The record lies beside the worktree, so every process that runs a command there finds it by the folder alone.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from featledger.model.records import asdict, field, mutable_record
from featledger.process.relocation import Relocation, with_preload

HOME_VARIABLE = "FEATLEDGER_HOME_TREE"
OUTER_LINK = "outer.pth"  # leads from the overlay to the person's packages
_FOLDER, _RECORD = ".featledger-borrowed", "tree.json"


@mutable_record
class Borrowed:
    """The record of one worktree."""

    root: str  # the worktree
    home: str  # the person's tree
    names: list[str] = field(default_factory=list)  # what was copied. A folder's name ends in a slash
    lacking: list[str] = field(default_factory=list)  # the ignored files and folders that were not
    python: str = ""  # the virtual environment outside the tree that `overlay` stands in for
    submodules: dict[str, str] = field(default_factory=dict)  # the commit that each was put at, by folder
    complete: bool = False
    set_up: str = ""  # the digest of the `setup` and the dependencies that it was last prepared for
    thinned: float = 0  # the time of the install that it has only the declared packages of
    removing: bool = False  # it was found to hold nothing unsaved, and may be half gone

    @property
    def folder(self) -> Path:
        return Path(self.root).with_name(_FOLDER)

    @property
    def preload(self) -> Path:
        return self.folder / "preload"

    @property
    def overlay(self) -> Path:
        return self.folder / "python"

    @property
    def has_own_packages(self) -> bool:
        """Whether something was installed into the overlay, which the person's Python then lacks."""
        installed = self.overlay.glob("lib/*/site-packages/*")
        return any(path.name not in (OUTER_LINK, "__pycache__") for path in installed)

    @property
    def relocate(self) -> Relocation:
        return Relocation(Path(self.home), Path(self.root), (Path(self.home, ".git"), self.folder))

    def save(self) -> None:
        self.folder.mkdir(exist_ok=True)
        partial = self.folder / f"{_RECORD}.new"
        partial.write_text(json.dumps(asdict(self)))
        partial.replace(self.folder / _RECORD)

    def command(self, command: str) -> str:
        return with_preload(self.relocate(command), self.preload)

    def environment(self, variables: Mapping[str, str]) -> dict[str, str]:
        """These variables, leading to the worktree's code and libraries in place of the person's."""
        moved = dict(variables)
        # In a repository of dotfiles, the paths into the tree are those of the person's own programs.
        if not Path.home().is_relative_to(self.home):
            relocate = self.relocate
            moved = {name: relocate(value) for name, value in variables.items()}
        if self.python:
            path = moved.get("PATH", os.defpath).split(":")
            own = (f"{self.overlay}/bin" if _is(each, f"{self.python}/bin") else each for each in path)
            moved["PATH"] = ":".join(own)
            if _is(moved.get("VIRTUAL_ENV", ""), self.python):
                moved["VIRTUAL_ENV"] = str(self.overlay)
        paths = dict.fromkeys((str(self.preload), *moved.get("PYTHONPATH", "").split(":")))
        return moved | {
            "PYTHONPATH": ":".join(filter(None, paths)),
            HOME_VARIABLE: self.home,
            "FEATLEDGER_WORKTREE": self.root,
            "FEATLEDGER_SHARED_PYTHON": self.python,
        }


def borrowed_at(root: Path) -> Borrowed | None:
    """The record of the job's worktree that has this root."""
    with suppress(OSError, ValueError, TypeError):
        found = Borrowed(**json.loads((root.parent / _FOLDER / _RECORD).read_bytes()))
        return found if found.root == str(root) else None
    return None


def borrowed_around(folder: Path) -> Borrowed | None:
    """The record of the job's worktree that holds this folder."""
    return next(filter(None, map(borrowed_at, (folder, *folder.parents))), None)


def _is(written: str, real: str) -> bool:
    return bool(written) and os.path.realpath(written) == real
