"""Which files are "the code"."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from featledger.files import TEMP_SUFFIX
from featledger.git.repository import list_files
from featledger.model.config import APPROVAL_FILES
from featledger.model.errors import UsageError
from featledger.model.regex import Regex

MAX_FILES_OUTSIDE_GIT = 200_000

# What tools write as they run, and projects often forget to ignore.
_CACHES = frozenset(
    {
        ".DS_Store", ".coverage", ".eslintcache", ".git", ".hypothesis", ".mypy_cache", ".next", ".nox",
        ".nyc_output", ".pytest_cache", ".ruff_cache", ".tox", ".turbo", ".venv", ".vite", "__pycache__",
        "coverage.xml", "coverage-final.json", "htmlcov", "junit.xml", "lcov-report", "lcov.info",
        "node_modules", "playwright-report",
    }
)  # fmt: skip
_CACHE_SUFFIXES = (".pyc", ".swp", ".tsbuildinfo", TEMP_SUFFIX)
# Playwright's output folder has a name that an app may also use for a page.
_TEST_RESULT = Regex(r"(?:^|/)test-results/(?!.*\.(?:[jt]sx?|py|rb|go|rs|vue|svelte)$)")


class Listing(NamedTuple):
    files: dict[str, os.stat_result]
    clones: list[str]  # repositories inside the tree that are no submodules, each with a closing slash


def code_filter(is_watched_file: Callable[[str], bool], ignore: Sequence[str]) -> Callable[[str], bool]:
    """Tells whether a path, relative to the root, counts as code."""
    ignored = ignore_filter(ignore)

    def is_code(name: str) -> bool:
        return (
            _CACHES.isdisjoint(name.split("/"))
            and not name.endswith(_CACHE_SUFFIXES)
            and not ("test-results/" in name and _TEST_RESULT.search(name))
            and name not in APPROVAL_FILES
            and not is_watched_file(name)
            and not (ignore and ignored(name))
        )

    return is_code


def ignore_filter(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Tells whether the config's `ignore` covers a path."""
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file


def list_code(root: Path, in_git: bool, is_code: Callable[[str], bool]) -> dict[str, os.stat_result]:
    """The tracked and the untracked, unignored files that exist now."""
    return list_tree(root, in_git, is_code).files


def list_tree(root: Path, in_git: bool, is_code: Callable[[str], bool]) -> Listing:
    files, clones = {}, []
    prefix = f"{root}/"
    for name in filter(is_code, list_files(root, "unignored") if in_git else _walked(root)):
        try:
            status = os.lstat(prefix + name)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            files[name] = status
        elif name.endswith("/"):
            clones.append(name)
        elif os.path.exists(f"{prefix}{name}/.git"):
            # A submodule is code.
            inside = list_code(root / name, True, lambda inner, outer=name: is_code(f"{outer}/{inner}"))  # type: ignore[misc]
            files |= {f"{name}/{inner}": found for inner, found in inside.items()}
    return Listing(files, clones)


def _walked(root: Path) -> Iterator[str]:
    count = 0
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in _CACHES]
        count += len(names)
        if count > MAX_FILES_OUTSIDE_GIT:
            raise UsageError(
                f"{root} holds over {MAX_FILES_OUTSIDE_GIT:,} files and is not a git repository. "
                "Run `git init` in the project, so that .gitignore can tell its code from the rest."
            )
        yield from (os.path.relpath(os.path.join(folder, name), root) for name in names)
