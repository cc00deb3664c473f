"""What a checkout needs from the files that git ignores: libraries and settings, but nothing built."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from featledger.git.repository import list_files
from featledger.git.scratch.checkout import Checkout
from featledger.git.scratch.libraries import Libraries, is_library
from featledger.git.scratch.mirror import is_compiled

MOST_BYTES_COPIED = 50_000_000  # of one ignored file or folder
MOST_FILES_COPIED = 2_000

# Made from the user's code as it is now, so it would stand in for the commit's.
_BUILT = frozenset(
    {
        ".cache", ".eslintcache", ".gradle", ".hypothesis", ".mypy_cache", ".next", ".nox", ".nuxt",
        ".output", ".parcel-cache", ".pytest_cache", ".ruff_cache", ".svelte-kit", ".testmondata", ".tox",
        ".turbo", ".vite", ".vite-temp", ".vitest", "__pycache__", "_build", "build", "coverage", "dist",
        "htmlcov", "obj", "out", "playwright-report", "target", "test-results",
    }
)  # fmt: skip
_OUTPUT = frozenset({".next", ".nuxt", ".output", ".svelte-kit", "_build", "obj", "target"})
_BUILT_SUFFIXES = (".a", ".class", ".dylib", ".log", ".o", ".pyc", ".so", ".tsbuildinfo")


class Borrowable:
    """The ignored files of a tree, sorted by what another checkout of it can take."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.libraries: list[Path] = []
        self.links: list[Path] = []
        self.copies: list[Path] = []
        self.left_out: list[str] = []  # what a check may miss: build output, and what is too large
        self.built: list[str] = []  # the other build output, which a check more seldom needs
        outer = None
        for path in sorted(root / name for name in list_files(root, "ignored")):
            if outer is None or not path.is_relative_to(outer):
                outer = path
                self._choose(path)

    def _choose(self, top: Path) -> None:
        copies, size, waiting = [], 0, [top]
        while waiting:
            path = waiting.pop()
            if not os.access(path, os.R_OK):
                continue
            if is_library(path) and path.is_dir():
                self.libraries.append(path)
            elif path.is_symlink():
                self.links.append(path)
            elif _is_built(path) or (path / ".git").exists():
                if path.name in ("build", "dist", "out"):
                    self.left_out.append(str(path.relative_to(self._root)))
                elif path.name in _OUTPUT or (
                    path.name not in _BUILT and path.suffix not in (".log", ".pyc")
                ):
                    self.built.append(str(path.relative_to(self._root)))
            elif path.is_dir():
                waiting += path.iterdir()
            elif path.is_file():
                copies.append(path)
                size += path.stat().st_size
            if size > MOST_BYTES_COPIED or len(copies) > MOST_FILES_COPIED:
                self.left_out.append(str(top.relative_to(self._root)))
                return
        self.copies += copies


def copy_setting(path: Path, place: Path, relocate: Callable[[str], str]) -> None:
    """Copies a file. In an env file, the paths into the user's tree are turned to the checkout."""
    shutil.copy(path, place)
    if ".env" in path.name:
        place.chmod(place.stat().st_mode | 0o200)
        place.write_bytes(os.fsencode(relocate(os.fsdecode(path.read_bytes()))))


class IgnoredFiles:
    """The ignored files to link or copy into a checkout. They are chosen once, and installed for each run."""

    def __init__(self, checkout: Checkout, libraries: Libraries, relocate: Callable[[str], str]) -> None:
        self._libraries = libraries
        self._checkout = checkout
        self._root = checkout.source.root
        self._relocate = relocate
        self._links: dict[Path, dict[str, Path]] = defaultdict(dict)  # the targets, by folder and name
        found = Borrowable(self._root)
        self._copies, self.left_out, self.built = found.copies, found.left_out, found.built
        for path in (*found.libraries, *found.links):
            if path.name == "node_modules" and path.is_dir():
                self._link_packages(path)
            else:
                self._links[path.parent][path.name] = path.resolve()

    def link_libraries(self) -> None:
        for folder, links in self._links.items():
            ours = self._checkout.root / folder.relative_to(self._root)
            if ours.resolve().is_relative_to(self._checkout.root):
                ours.mkdir(parents=True, exist_ok=True)
                for name in links.keys() - os.listdir(ours):
                    os.symlink(self._libraries.stand_in(links[name]), f"{ours}/{name}")

    def copy_settings(self) -> None:
        for path in self._copies:
            if path.is_file() and (place := self._free_place(path)):
                copy_setting(path, place, self._relocate)
        for submodule in self._checkout.submodules:
            inner = IgnoredFiles(submodule, self._libraries, self._relocate)
            inner.link_libraries()
            inner.copy_settings()

    def _link_packages(self, folder: Path) -> None:
        """Links each package, so that what a run adds to the folder goes with its checkout."""
        for path in folder.iterdir():
            if path.is_dir() and (path.name == ".bin" or path.name.startswith("@")):
                self._link_packages(path)
            elif not (path.name.startswith(".") and path.name in _BUILT):
                self._links[path.parent][path.name] = Path(os.path.realpath(path))

    def _free_place(self, path: Path) -> Path | None:
        """Where the file goes in the checkout. None if the commit has its own."""
        place = self._checkout.root / path.relative_to(self._root)
        if os.path.lexists(place) or not self._checkout.holds(place):
            return None
        place.parent.mkdir(parents=True, exist_ok=True)
        return place


def _is_built(path: Path) -> bool:
    if path.name in _BUILT or path.name.endswith(_BUILT_SUFFIXES):
        return True
    if not path.is_file():
        return False
    if path.suffix == ".js":
        return path.with_suffix(".ts").exists() or path.with_suffix(".tsx").exists()
    return is_compiled(path)
