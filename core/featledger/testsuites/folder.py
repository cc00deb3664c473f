"""The folder that an item's command runs in."""

import os
import re
from contextlib import suppress
from pathlib import Path

from featledger.git.commits import list_commits
from featledger.model.errors import GitError
from featledger.model.runs import Cause, Verdict
from featledger.process.command import Outcome
from featledger.testsuites.check import CheckResult
from featledger.testsuites.verdict import Judgement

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


class NoSuchFolder(Exception):
    """The item's `cwd` cannot be used. The argument says why."""


def without_folder(error: NoSuchFolder) -> CheckResult:
    """The result of a check that has nowhere to run."""
    return CheckResult(
        Outcome(127, None, 0.0, ""), Judgement(Verdict.ERROR, "cannot run", str(error), Cause.MACHINE)
    )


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
