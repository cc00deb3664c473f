"""What one commit changed, against its first parent."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from featledger.git.objects import FIND_RENAMES
from featledger.git.repository import Repository, git_output, split_names
from featledger.model.history import Revision

MAX_LINES = 20_000
MAX_FILES = 300
_DIFF = (
    *("--literal-pathspecs", "-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false"),
    *("diff-tree", "-r", "--root", "--no-commit-id", "--diff-merges=first-parent"),
)


class FileChange(NamedTuple):
    path: str
    added: int | None  # None for a binary file
    removed: int | None


@dataclass(frozen=True, slots=True)
class Patch:
    author: str
    time: float
    message: str
    files: tuple[FileChange, ...]
    text: str  # a unified diff against the first parent
    left_out: int  # files that are past the limits, and not in `text`


def read_patch(repository: Repository, commit: str, skip: Collection[str] = ()) -> Patch:
    """The files in `skip` are listed first, and their diff is left to the caller."""
    root, target = repository.root, ("--end-of-options", commit, "--")
    diff = (*_DIFF, "--no-renames")
    header = git_output(root, "rev-list", "-1", "--encoding=UTF-8", "--format=%x00%an%x00%ct%x00%B", *target)
    _, author, time, message = header.decode(errors="replace").split("\0", 3)
    files = [_change(row) for row in split_names(git_output(root, *diff, "-z", "--numstat", *target))]
    others = [file for file in files if file.path not in skip]
    shown: list[str] = []
    room = MAX_LINES
    for file in others:
        size = (file.added or 0) + (file.removed or 0)
        if size <= room and len(shown) < MAX_FILES:
            shown.append(file.path)
            room -= size
    text = git_output(root, *diff, "--patch", *target, *shown).decode(errors="replace") if shown else ""
    files.sort(key=lambda file: file.path not in skip)
    return Patch(author, float(time or 0), message.strip(), tuple(files), text, len(others) - len(shown))


def changed_files(repository: Repository, commit: str) -> list[str]:
    """A rename gives both names."""
    names = git_output(repository.root, *_DIFF, "-z", "--name-only", "--end-of-options", commit, "--")
    return split_names(names)


def ledger_diff(repository: Repository, revision: Revision) -> str:
    options = ("--patch", "--text", "--full-index", *FIND_RENAMES)
    paths = (revision.path, revision.former_path)
    patch = git_output(repository.root, *_DIFF, *options, revision.commit, "--", *paths)
    return patch.decode(errors="replace")


def _change(row: str) -> FileChange:
    added, removed, path = row.split("\t", 2)
    return FileChange(path, None, None) if added == "-" else FileChange(path, int(added), int(removed))
