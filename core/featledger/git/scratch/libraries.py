"""Private copies of the user's installed libraries, so that old code which writes into one spoils nothing."""

import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event
from urllib.parse import quote, unquote

from featledger.git.scratch.kept import kept_folder, make_room, note_use
from featledger.git.scratch.mirror import Mirror


def is_environment(folder: Path) -> bool:
    return os.path.exists(folder / "pyvenv.cfg") or os.path.exists(folder / "conda-meta")


def is_library(folder: Path) -> bool:
    return folder.name == "node_modules" or is_environment(folder)


class Libraries:
    """Brings the copy of each `node_modules` or Python environment up to date once, on first use.

    The copies are kept in the user's cache. Where that cannot be, they go in `spare`.
    """

    def __init__(self, root: Path, checkout: Path, spare: Path, cancel: Event) -> None:
        self._root, self._checkout, self._cancel = root, checkout, cancel
        self._home = self._spare = spare
        self._opened = False
        self._held = ExitStack()
        self._sizes: dict[Path, int] = {}  # of the libraries that are up to date, or on their way
        self._stand_ins: dict[Path, Path] = {}

    @property
    def folder(self) -> Path:
        """Stands for the root in the paths of the copies."""
        return self._home / "copies"

    def compiled_crates(self) -> Path:
        """Where cargo may keep its work from one checkout to the next."""
        self._open()
        return self._home / "cargo"

    def close(self) -> None:
        if self._opened:
            crates = (
                os.path.join(folder, name)
                for folder, _, names in os.walk(self.compiled_crates())
                for name in names
            )
            with suppress(OSError):
                note_use(
                    self._home,
                    self._root,
                    sum(self._sizes.values()) + sum(os.lstat(each).st_size for each in crates),
                )
        self._held.close()
        if self._home != self._spare and not self._cancel.is_set():
            make_room(self._home.parent)

    def stand_in(self, path: Path) -> Path:
        """What a link to this path leads to instead: a library's copy, or the checkout's code."""
        if path not in self._stand_ins:
            self._stand_ins[path] = self._stand_in(path, self._checkout)
        return self._stand_ins[path]

    def _stand_in(self, path: Path, checkout: Path) -> Path:
        if not path.is_relative_to(self._root):
            return path
        name = path.relative_to(self._root)
        folders = (self._root / each for each in (*reversed(name.parents[:-1]), name))
        library = next(filter(is_library, folders), None)
        if library is None or library == self._root:
            return checkout / name
        self._open()
        if library not in self._sizes and library.is_dir():
            self._update(library)
        return self.folder / name

    def _open(self) -> None:
        if not self._opened:
            self._home = self._held.enter_context(kept_folder(self._root)) or self._spare
            self._home.mkdir(exist_ok=True)
            # The copies reach the project's own packages through this link, whichever checkout is in use.
            (self._home / "checkout").unlink(missing_ok=True)
            (self._home / "checkout").symlink_to(self._checkout)
            for record in self._home.glob("*.record"):
                if not (self._root / (name := unquote(record.stem))).is_dir():
                    shutil.rmtree(self.folder / name, ignore_errors=True)
                    record.unlink()
            self._opened = True

    def _update(self, library: Path) -> None:
        name, checkout = library.relative_to(self._root), self._home / "checkout"
        record = self._home / f"{quote(bytes(name), safe='')}.record"
        mirror = Mirror(library, self.folder / name, record, lambda path: self._stand_in(path, checkout))
        self._sizes[library] = 0  # its own links lead back here
        try:
            mirror.update(self._cancel)
        except OSError:
            del self._sizes[library]
            raise
        self._sizes[library] = mirror.size
