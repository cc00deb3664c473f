"""What a check depends on beside the code: env files, installed dependencies and nested repositories.

Dependencies are judged by what their installers write down, so no library is walked, and neither bytecode
nor a cache counts.
"""

import os
import stat
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from featledger.git.code_files import Listing, list_code
from featledger.model.errors import GitError
from featledger.model.regex import Regex

_MOST_FOLDERS = 200  # the shallowest; a deeper one is searched only if it has a manifest
_MANIFESTS = frozenset(
    {
        ".env.example", "Cargo.toml", "Gemfile", "Pipfile", "composer.json", "go.mod", "package.json",
        "pyproject.toml", "requirements.txt", "setup.py",
    }
)  # fmt: skip
_SETTINGS = Regex(r"\.env(?:rc|\..*(?<!\.sw[op])(?<!~))?|.+\.env|\.flaskenv|\.dev\.vars|\.pnp\.cjs")
_PINS = Regex(r".+\.lockb?|.+-lock\.(?:json|yaml)|(?:requirements|constraints).*\.txt|go\.sum|setup\.cfg")
NODE_LOCKS = (".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml", ".yarn-integrity")
# Other ignored folders are not searched for clones, since tests make throw-away ones there.
_VENDORED = frozenset({"deps", "extern", "external", "lib", "libs", "packages", "third_party", "vendor"})
_VENDOR_LISTS = ("modules.txt", "composer/installed.json")


class Environment:
    """The markers of a project's environment. Names are relative to the root, or else absolute."""

    def __init__(
        self,
        root: Path,
        code: Listing,
        is_code: Callable[[str], bool],
        is_ignored: Callable[[str], bool],
        outside: Iterable[str],
    ) -> None:
        self.files: dict[str, os.stat_result] = {}  # whose content counts
        self.names: set[str] = set()  # whose presence counts
        self.folders: list[str] = []  # in which an installation shows
        self._root, self._is_code, self._is_ignored = f"{root}/", is_code, is_ignored
        self._clones: set[str] = set()
        known, searched = _code_folders(code.files)
        for folder in searched:
            for entry in self._entries(folder):
                name = folder + entry.name
                if not _is_folder(entry):
                    self._add_if_settings(folder, entry.name)
                elif f"{name}/" not in known and entry.name != ".git" and not is_ignored(f"{name}/"):
                    self._search_beside_code(f"{name}/", entry.name)
        for folder in code.clones:
            self._add_clone(folder)
        if any(name.endswith(".py") for name in code.files):
            for prefix in outside:
                self._add_python_packages(f"{prefix}/")

    def _search_beside_code(self, folder: str, base: str) -> None:
        """Looks at a folder that holds none of the code."""
        if base == "node_modules":
            self._add_node_packages(folder)
        elif self._exists(f"{folder}pyvenv.cfg") or self._exists(f"{folder}conda-meta"):
            self._add_python_packages(folder)
        elif base in _VENDORED:
            self._add_vendored(folder)
        else:
            self._add_file(f"{folder}.env")
            self._add_clone(folder)

    def _add_node_packages(self, folder: str) -> None:
        self.folders.append(folder)
        packages = [folder + entry.name for entry in self._entries(folder) if entry.name[0] != "."]
        for scope in [name for name in packages if name.startswith("@", len(folder))]:
            packages += [f"{scope}/{entry.name}" for entry in self._entries(scope)]
        self.names.update(packages)
        locks = [lock for lock in NODE_LOCKS if self._add_file(folder + lock)]
        if not locks:
            for package in packages:
                self._add_file(f"{package}/package.json")

    def _add_python_packages(self, folder: str) -> None:
        self._add_file(f"{folder}pyvenv.cfg")
        self.names.update(f"{folder}{entry.name}" for entry in self._entries(f"{folder}conda-meta"))
        for python in self._entries(f"{folder}lib"):
            if python.name.startswith(("python", "pypy")):
                self._add_site(f"{folder}lib/{python.name}/site-packages/")

    def _add_site(self, site: str) -> None:
        self.folders.append(site)
        for name in (site + entry.name for entry in self._entries(site) if entry.name != "__pycache__"):
            self.names.add(name)
            if name.endswith(".dist-info"):
                self._add_file(f"{name}/RECORD")
            elif name.endswith((".py", ".pth")):
                self._add_file(name)

    def _add_vendored(self, folder: str) -> None:
        self.folders.append(folder)
        self._add_clone(folder)
        for name in _VENDOR_LISTS:
            self._add_file(folder + name)
        for ruby in self._entries(f"{folder}bundle/ruby"):
            gems = f"{folder}bundle/ruby/{ruby.name}/specifications/"
            self.names.update(gems + entry.name for entry in self._entries(gems))
        for entry in filter(_is_folder, self._entries(folder)):
            self._add_clone(f"{folder}{entry.name}/")

    def _add_clone(self, folder: str) -> None:
        # A linked worktree, whose `.git` is a file, is another copy of the project and no part of this one.
        if folder not in self._clones and os.path.isdir(f"{self._root}{folder}.git/objects"):
            self._clones.add(folder)
            self.folders.append(folder)
            with suppress(GitError):
                inside = list_code(Path(self._root, folder), True, lambda name: self._is_code(folder + name))
                self.files |= {folder + name: status for name, status in inside.items()}

    def _add_if_settings(self, folder: str, base: str) -> None:
        if (base[0] == "." or base.endswith(".env")) and _SETTINGS.fullmatch(base):
            self._add_file(folder + base)

    def _add_file(self, name: str) -> bool:
        with suppress(OSError):
            status = os.stat(os.path.join(self._root, name))
            # Reading a pipe, as secret managers put in place of `.env`, would block.
            if stat.S_ISREG(status.st_mode) and not self._is_ignored(name):
                self.files[name] = status
        return name in self.files

    def _exists(self, name: str) -> bool:
        return os.path.exists(os.path.join(self._root, name))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(os.path.join(self._root, folder)))
        except OSError:
            return []


def is_manifest(name: str) -> bool:
    """Whether this file says which libraries to install."""
    base = name.rpartition("/")[2]
    return base in _MANIFESTS or _PINS.fullmatch(base) is not None


def outside_python(root: Path, variables: Mapping[str, str]) -> str | None:
    """Where the `python` on this PATH is installed, unless that is in the project."""
    import shutil  # late: it loads every compression library

    path = variables.get("PATH", os.defpath)
    program = shutil.which("python", path=path) or shutil.which("python3", path=path)
    prefix = Path(root, program).parent.parent.resolve() if program else root
    return None if prefix.is_relative_to(root) else str(prefix)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _code_folders(files: Iterable[str]) -> tuple[set[str], set[str]]:
    """All the folders that hold code, and those of them to search. Each but the root ends in a slash."""
    known, projects = {""}, set()
    for name in files:
        cut = name.rfind("/") + 1
        folder = name[:cut]
        if name[cut:] in _MANIFESTS:
            projects.add(folder)
        while folder not in known:
            known.add(folder)
            folder = folder[: folder.rfind("/", 0, -1) + 1]
    return known, projects.union(sorted(known, key=lambda name: (name.count("/"), name))[:_MOST_FOLDERS])
