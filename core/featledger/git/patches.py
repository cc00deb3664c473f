"""Unified diffs, to show to a person or a reviewing agent."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from featledger.git.command import as_text, git, literal
from featledger.git.commits import read_commit
from featledger.git.diffs import FIND_RENAMES, FileChange, diff, tree_sides
from featledger.git.repository import Repository
from featledger.model.history import Revision

MAX_LINES = 20_000
MAX_FILES = 300
_PLAIN = ("-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false")


@dataclass(frozen=True, slots=True)
class Patch:
    author: str
    time: float
    message: str
    files: tuple[FileChange, ...]
    text: str  # a unified diff against the first parent
    left_out: int  # files that are past the limits, and not in `text`


def read_patch(repository: Repository, commit: str, skip: Collection[str] = ()) -> Patch:
    """A commit with its diff. The files in `skip` are listed first, and their diff is left to the caller."""
    root = repository.root
    about, files = read_commit(root, commit, with_body=True), diff(root, None, commit, lines=True)
    others = [file for file in files if file.path not in skip]
    shown: list[str] = []
    room = MAX_LINES
    for file in others:
        size = (file.added or 0) + (file.removed or 0)
        if size <= room and len(shown) < MAX_FILES:
            shown.append(file.path)
            room -= size
    text = _show(root, None, commit, "--patch", "--no-renames", paths=shown) if shown else ""
    files.sort(key=lambda file: file.path not in skip)
    return Patch(
        about.author, about.time, about.subject.strip(), tuple(files), text, len(others) - len(shown)
    )


def ledger_diff(repository: Repository, revision: Revision) -> str:
    """What a revision changed in the ledger, which it may have renamed."""
    options = ("--patch", "--text", "--full-index", *FIND_RENAMES)
    return _show(
        repository.root, None, revision.commit, *options, paths=(revision.path, revision.former_path)
    )


def stat_and_patch(root: Path, old: str, new: str, most_files: int) -> tuple[str, str]:
    """The diffstat, which names at most so many files, and the whole diff between two trees."""
    stat = _show(root, old, new, f"--stat=120,80,{most_files}", *FIND_RENAMES)
    return stat, _show(root, old, new, "--patch", *FIND_RENAMES)


def _show(root: Path, old: str | None, new: str, *options: str, paths: Collection[str] = ()) -> str:
    return as_text(git(root, *_PLAIN, "diff-tree", "-r", *options, *tree_sides(old, new), *literal(paths)))
