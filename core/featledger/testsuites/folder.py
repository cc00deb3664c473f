"""The folder that an item's command runs in."""

import os
import re
from contextlib import suppress
from pathlib import Path

from featledger.git.code_files import list_code
from featledger.git.commits import list_commits
from featledger.git.repository import find_repository
from featledger.model.errors import GitError
from featledger.shell.script import Command, Script, commands, parse
from featledger.shell.steps import is_housekeeping, without_report

_WORD = re.compile(r"""'([^']*+)'|"([^"]*+)"|([^\s;&|<>()=]++)""")
_PYTHON = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "conftest.py", "tests", "test")
# What a program looks for in its folder, when the command names no file.
_MANIFESTS = {
    **dict.fromkeys(
        ("npm", "npx", "pnpm", "yarn", "bun", "bunx", "node", "jest", "vitest"), ("package.json",)
    ),
    **dict.fromkeys(("pytest", "unittest", "tox", "uv", "poetry"), _PYTHON),
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "go": ("go.mod",),
    "cargo": ("Cargo.toml",),
    "bundle": ("Gemfile",),
    "mvn": ("pom.xml",),
}
# With one of these, the command itself says where it runs, as seen from the root.
_CHOOSES_A_PACKAGE = frozenset(
    {"--workspace", "--workspaces", "workspace", "--filter", "turbo", "nx", "lerna"}
)


_MISSING = re.compile(r"No such file|[cC]an(?:not|'t) (?:open|find)|not found|does not exist")
_FILE_TESTS = frozenset({"-e", "-f", "-d", "-s", "-x", "-r"})


class NoSuchFolder(Exception):
    """The item's `cwd` cannot be used. The argument says why."""


def check_folder(root: Path, home: Path, command: str, cwd: str) -> Path:
    """Where a command runs. `home` is the folder of the sub-project that holds the ledger, or the root.

    An item's `cwd` decides. Without one, it is `home`, unless the command is written from the root.
    """
    if not cwd and home == root:
        return root
    words = ["".join(found).partition("::")[0] for found in _WORD.findall(command)]
    if not cwd:
        return home if _is_written_from(home, root, words) else root
    places = [Path(os.path.realpath(base / cwd)) for base in (home, root)] if "\0" not in cwd else []
    inside = [place for place in places if place.is_relative_to(root)]
    folder = next(filter(os.path.isdir, inside), None)
    if folder is None:
        raise NoSuchFolder(f"its cwd, {cwd}, " + ("does not exist" if inside else "is outside the project"))
    # `cd web && npm test` beside "cwd": "web" names the folder twice.
    for base in (home, root):
        for word in words:
            path = Path(os.path.normpath(base / word))
            if path.is_relative_to(folder) and _has(base, word) and not _had(root, folder, word):
                return base
    return folder


def meant_folder(root: Path, command: str, output: str) -> str | None:
    """A hint for a check that failed at the root for want of a path that just one subfolder has.

    A path that the root once had was moved or lost, which is the code's fault.
    """
    script = parse(command)
    complaints = [line for line in output.split("\n") if _MISSING.search(line)]
    for step in _required(script):
        # `test -f` says nothing, so it is known to be the cause only where it comes first and must pass.
        is_test = step.words[0] in ("test", "[", "[[") and "!" not in step.words
        is_silent = (
            is_test and step.words == commands(script)[0].words and not re.search(r"[;\n]", command.strip())
        )
        for before, word in zip(("", *step.words), step.words, strict=False):
            path = os.path.normpath(word)
            if path.startswith(("-", "/", "..")) or "\0" in path or _has(root, path):
                continue
            named = re.compile(rf"(?<![\w.-]){re.escape(path)}(?![\w.-])")
            if (is_silent and before in _FILE_TESTS) or any(map(named.search, complaints)):
                folders = _folders_with(root, path)
                if len(folders) == 1 and not _had(root, root, path):
                    folder = folders.pop()
                    return f'set the item\'s "cwd" to "{folder}": {path} is there, not at the root'
    return None


def _required(script: Script) -> list[Command]:
    """The commands whose failure fails the check."""
    script = without_report(script)
    if isinstance(script, Command):
        return [script] if script.words and (script.words[0] == "cd" or not is_housekeeping(script)) else []
    parts = script.parts if script.kind in (";", "&&", "|", "(") else ()
    found = [command for part in parts for command in _required(part)]
    # After a `cd`, paths are no longer the root's.
    return found[: next((at + 1 for at, each in enumerate(found) if each.words[0] == "cd"), None)]


def _folders_with(root: Path, path: str) -> set[str]:
    with suppress(GitError):
        names = list_code(root, find_repository(root) is not None, lambda name: f"/{path}/" in f"{name}/")
        return {f"{name}/".partition(f"/{path}/")[0] for name in names}
    return set()


def _is_written_from(home: Path, root: Path, words: list[str]) -> bool:
    paths = [word for word in words if word.strip("./") and not word.startswith(("-", "/"))]
    # A bare word, as in `npm test`, may be a folder's name by chance.
    paths = [word for word in paths if "/" in word or "." in word or not _MANIFESTS.keys() & words]
    for path in paths:
        if _has(home, path):
            return True
        if _has(root, path):
            # A sub-project that lost a file must not pass on the root's file of that name.
            return _had(root, home, path)
    if _CHOOSES_A_PACKAGE.intersection(words) or str(home.relative_to(root)) in words:
        return False
    manifests = [name for word in words for name in _MANIFESTS.get(word.rpartition("/")[2], ())]
    return any(_has(home, name) for name in manifests) or any(_had(root, home, path) for path in paths)


def _has(folder: Path, path: str) -> bool:
    return os.path.lexists(folder / path)


def _had(root: Path, folder: Path, path: str) -> bool:
    """Whether the folder has this path, or had it in a commit."""
    if _has(folder, path):
        return True
    with suppress(GitError, ValueError):
        return bool(list_commits(root, "HEAD", paths=[os.path.relpath(folder / path, root)]))
    return False
