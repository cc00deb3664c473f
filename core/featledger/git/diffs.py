"""Which files changed, and by how much. Plumbing commands ignore the user's display settings."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from featledger.git.command import as_input, as_text, git, literal, split_names
from featledger.model.commit import Commit
from featledger.model.errors import GitError

# What `diff` can compare a commit with, besides another commit.
INDEX, WORKTREE = "<index>", "<worktree>"
FIND_RENAMES = ("--find-renames", "-l1000")


class FileChange(NamedTuple):
    """One changed file. It has either its line counts, if they were asked for, or the fields after them."""

    commit: str  # only from `diff_each`
    path: str
    old_path: str  # the same, unless it was renamed
    added: int | None = None  # None for a binary file
    removed: int | None = None
    status: str = ""  # git's letter: A, D, M, R or T
    mode: str = ""
    old_blob: str = ""  # empty where there was no file
    blob: str = ""


def diff(
    root: Path, old: str | None, new: str, *, renames: bool = False, lines: bool = False
) -> list[FileChange]:
    """The changes from `old` to a commit, the INDEX or the WORKTREE. No `old` means the first parent."""
    options = _options(renames, lines)
    if old and new in (INDEX, WORKTREE):
        return list(_parse(git(root, "diff-index", *options, *["--cached"] * (new == INDEX), old, "--")))
    return list(_parse(git(root, "diff-tree", *options, *tree_sides(old, new))))


def changed_files(root: Path, commit: str, since: str | None = None) -> list[str]:
    """The names that differ from `since`, or from the first parent. A rename gives both."""
    return [change.path for change in diff(root, since, commit)]


def diff_each(
    root: Path,
    commits: Iterable[Commit],
    *,
    renames: bool = False,
    lines: bool = False,
    only: str | None = None,
    without: str | None = None,
) -> Iterator[FileChange]:
    """The changes of each commit against its first parent, in one call of git.

    A commit whose content this clone lacks gives only its names, as if its files were binary.
    """
    paths = literal([only] if only else []) + ([f":(exclude,literal){without}"] if without else [])

    def read(some: Sequence[Commit], options: tuple[str, ...]) -> str:
        pairs, names_only = _with_first_parents(some), _options(False, False)
        try:
            return git(root, "diff-tree", "--stdin", "--root", *options, "--", *paths, stdin=pairs)
        except GitError as error:
            if options == names_only or "unable to read" not in str(error):
                raise
        if half := len(some) // 2:
            return read(some[:half], options) + read(some[half:], options)
        return read(some, names_only)

    return _parse(read(list(commits), _options(renames, lines)))


def added_lines(root: Path, commits: Sequence[Commit], path: str) -> dict[str, list[str]]:
    """The lines that each commit added to one file, against its first parent."""
    added: dict[str, list[str]] = {commit.hash: [] for commit in commits}
    options = ("--stdin", "--root", "-p", "-U0", "--no-ext-diff", "--no-textconv")
    patch = git(root, "diff-tree", *options, "--", *literal([path]), stdin=_with_first_parents(commits))
    lines: list[str] = []
    in_hunk = False
    for line in as_text(patch).split("\n"):
        if line in added:
            lines, in_hunk = added[line], False
        elif in_hunk and line.startswith("+"):
            lines.append(line[1:].removesuffix("\r").removeprefix("\ufeff"))
        in_hunk = in_hunk or line.startswith("@@")
    return added


def _with_first_parents(commits: Iterable[Commit]) -> bytes:
    return as_input((" ".join((commit.hash, *commit.parents[:1])) for commit in commits), "\n")


def recent_changes(
    folder: Path, limit: int, globs: Sequence[str] = (), *, moves: bool = False
) -> list[FileChange]:
    """The changes below a folder in the last commits that have any. `moves`: only renames and deletions."""
    options = ["--no-show-signature", "--format=", "--relative", *["--diff-filter=RD"] * moves]
    paths = (f":(glob){glob}" for glob in globs)
    return list(_parse(git(folder, "log", f"-{limit}", *options, *_options(moves, False), "--", *paths)))


def every_name(root: Path, commit: str) -> set[str]:
    """The names of all the files that this commit and those before it ever had."""
    options = ("--no-show-signature", "--format=", "--name-only", "--no-renames", "-z", "--root", "-c")
    return set(split_names(git(root, "log", *options, "--end-of-options", commit, "--")))


def tree_sides(old: str | None, new: str) -> tuple[str, ...]:
    """The arguments with which `diff-tree` compares the two. Paths may follow."""
    against_parent = () if old else ("--root", "--no-commit-id", "--diff-merges=first-parent")
    return (*against_parent, "--end-of-options", *filter(None, (old, new)), "--")


def _options(renames: bool, lines: bool) -> tuple[str, ...]:
    detection = FIND_RENAMES if renames else ("--no-renames",)
    return ("-r", "-z", "--no-abbrev", "--numstat" if lines else "--raw", *detection)


def _parse(output: str) -> Iterator[FileChange]:
    commit, words = "", iter(split_names(output))
    for word in words:
        if word.startswith(":"):
            _, mode, *blobs, status = word.split()
            old_path = next(words)
            path = next(words) if status[0] == "R" else old_path
            old, new = (blob if blob.strip("0") else "" for blob in blobs)
            yield FileChange(commit, path, old_path, None, None, status[0], mode, old, new)
        elif "\t" in word:
            added, removed, path = word.split("\t", 2)
            old_path, path = (path, path) if path else (next(words), next(words))
            counts = (None, None) if added == "-" else (int(added), int(removed))
            yield FileChange(commit, path, old_path, *counts)
        else:
            commit = word
