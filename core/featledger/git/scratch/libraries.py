"""Private copies of the user's installed libraries, so that old code which writes into one spoils nothing."""

import os
import shutil
from pathlib import Path

_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe")
_LARGE = (
    1_000_000  # a compiled file of this size is linked: these are most of the bytes, and nothing edits them
)
_SCRIPT_FOLDERS = ("bin", ".bin")


def is_compiled(path: Path | str) -> bool:
    with open(path, "rb") as file:
        return file.read(4) in _COMPILED


def is_environment(folder: Path) -> bool:
    return os.path.exists(folder / "pyvenv.cfg") or os.path.exists(folder / "conda-meta")


class Libraries:
    """Copies each `node_modules` or Python environment once, on first use, to its own path under `folder`."""

    def __init__(self, root: Path, checkout: Path, folder: Path) -> None:
        self._root, self._checkout, self._folder = root, checkout, folder
        self._copied: set[Path] = set()

    def stand_in(self, path: Path) -> Path:
        """What a link to this path leads to instead: a library's copy, or the checkout's code."""
        if not path.is_relative_to(self._root):
            return path
        name = path.relative_to(self._root)
        folders = (self._root / each for each in (*reversed(name.parents[:-1]), name))
        library = next(
            (each for each in folders if each.name == "node_modules" or is_environment(each)), None
        )
        if library is None or library == self._root:
            return self._checkout / name
        if library not in self._copied and library.is_dir():
            self._copied.add(library)
            try:
                self._copy(library)
            except OSError:
                self._copied.remove(library)
                shutil.rmtree(self._folder / library.relative_to(self._root), ignore_errors=True)
                raise
        return self._folder / name

    def _copy(self, library: Path) -> None:
        copy = self._folder / library.relative_to(self._root)
        waiting = [(str(library), str(copy))]
        while waiting:
            theirs, ours = waiting.pop()
            os.makedirs(ours)
            for entry in list(os.scandir(theirs)):
                place = f"{ours}/{entry.name}"
                if entry.is_symlink():
                    folder, name = os.path.split(os.path.join(theirs, os.readlink(entry)))
                    os.symlink(self.stand_in(Path(os.path.normpath(Path(folder).resolve() / name))), place)
                elif not os.access(entry, os.R_OK) or (entry.name == ".cache" and theirs == str(library)):
                    continue
                elif entry.is_dir():
                    waiting.append((entry.path, place))
                elif entry.is_file():
                    _copy_file(entry, place)
        for scripts in _SCRIPT_FOLDERS:
            if not (copy / scripts).is_symlink():
                for script in (copy / scripts).glob("*"):
                    _point_at(script, library, copy)


def _copy_file(entry: os.DirEntry[str], place: str) -> None:
    status = entry.stat()
    if status.st_size >= _LARGE and is_compiled(entry.path):
        os.symlink(entry.path, place)
    else:
        shutil.copyfile(entry.path, place)
        os.chmod(place, status.st_mode | 0o200)
        os.utime(place, ns=(status.st_atime_ns, status.st_mtime_ns))  # or the bytecode would be stale


def _point_at(script: Path, library: Path, copy: Path) -> None:
    """Installers write the library's own path into the scripts that start its programs."""
    if script.is_file() and not script.is_symlink() and not is_compiled(script):
        script.write_bytes(script.read_bytes().replace(bytes(library), bytes(copy)))
