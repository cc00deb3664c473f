"""Commits, trees and blobs, read with git's plumbing commands, which ignore the user's display settings."""

import os
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from featledger.git.repository import GIT, Repository, git_output, own_environment, run_git, split_names
from featledger.ledger.jsontext import MAX_BYTES, check_size
from featledger.model.errors import GitError, UsageError

SUBMODULE, SYMLINK = "160000", "120000"  # modes
FIND_RENAMES = ("--find-renames", "-l1000")
_FEW_BASES = "core.deltaBaseCacheLimit=32m"  # git would keep 96 MB of versions that it has unpacked


class Commit(NamedTuple):
    hash: str
    parents: tuple[str, ...]
    time: float
    author: str
    subject: str


class Staged(NamedTuple):
    name: str
    mode: str
    blob: str  # a commit, for a submodule
    stage: str  # "0" unless it is one side of a conflict


def resolve(root: Path, name: str) -> str | None:
    """None only for the HEAD of a branch without commits."""
    done = run_git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    if done.returncode and name != "HEAD":
        raise UsageError(f"{name} names no commit of this repository. In a shallow clone, fetch it first.")
    return done.stdout.decode().strip() or None


def read_commits(root: Path, head: str) -> list[Commit]:
    """By date, but each after its parents."""
    options = ("--date-order", "--reverse", "--encoding=UTF-8", "--format=%x00%ct%x00%an%x00%s%x00")
    parts = (
        git_output(root, "rev-list", "--parents", *options, head, "--").decode(errors="replace").split("\0")
    )
    commits = []
    for header, time, author, subject in zip(*[iter(parts)] * 4, strict=False):
        _, own, *parents = header.split()
        commits.append(Commit(own, tuple(parents), float(time or 0), author, subject))
    return commits


def commits_since(root: Path, base: str, head: str) -> set[str]:
    return set(git_output(root, "rev-list", head, f"^{base}", "--").decode().split())


def shallow_commits(repository: Repository) -> set[str]:
    """Those whose parents a shallow clone lacks. Empty in a full clone."""
    listing = repository.common_dir / "shallow"
    return set(listing.read_text().split()) if listing.exists() else set()


def changed_blobs(root: Path, commits: Sequence[Commit], path: str) -> dict[str, str]:
    """The file's blob in each commit that changed it from its first parent; empty where it was deleted."""
    pairs = "".join(" ".join((commit.hash, *commit.parents[:1])) + "\n" for commit in commits)
    options = ("--stdin", "--root", "-r", "-z", "--no-renames", "--no-abbrev")
    listing = git_output(root, "diff-tree", *options, "--", f":(literal){path}", stdin=pairs.encode())
    blobs, commit, words = {}, "", iter(split_names(listing))
    for word in words:
        if not word.startswith(":"):
            commit = word
        elif next(words) == path:
            _, mode, _, blob, _ = word.split()
            blobs[commit] = blob if mode.startswith("100") else ""
    return blobs


def changed_between(root: Path, old: str, new: str) -> list[str]:
    return split_names(git_output(root, "diff-tree", "-r", "-z", "--name-only", old, new, "--"))


def former_name(root: Path, parent: str, commit: str, path: str) -> str:
    """What the parent called a file that is new in the commit; the same name if it was not renamed."""
    listing = git_output(
        root, "diff-tree", "-r", "-z", *FIND_RENAMES, "--diff-filter=R", parent, commit, "--"
    )
    words = split_names(listing)
    return dict(zip(words[2::3], words[1::3], strict=True)).get(path, path)


def read_index(root: Path, index: str | None = None) -> list[Staged]:
    """`index` names another file than the worktree's own."""
    env = {"GIT_INDEX_FILE": str(root / index)} if index else {}
    listing = git_output(root, "ls-files", "--stage", "-z", env=env)
    rows = (row.partition("\t") for row in split_names(listing))
    return [Staged(name, *facts.split()) for facts, _, name in rows]


class Blobs(ExitStack):
    """One git process for all reads, started by the first."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        self._root = root

    @cached_property
    def _git(self) -> "subprocess.Popen[bytes]":
        return self.enter_context(
            subprocess.Popen(
                [*GIT, "-c", _FEW_BASES, "cat-file", "--batch"],
                cwd=self._root,
                env=own_environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        )

    def read(self, blob: str, name: str) -> bytes:
        asking, answers = self._git.stdin, self._git.stdout
        assert asking and answers
        with suppress(BrokenPipeError):  # the missing answer says it
            os.write(asking.fileno(), f"{blob}\n".encode())
        header = answers.readline().split()
        if len(header) != 3:
            raise GitError(f"git cannot read a version of the ledger ({blob}). Fetch the full history.")
        size = int(header[2])
        for start in range(0, size or 1, MAX_BYTES):
            data = answers.read(min(MAX_BYTES, size - start))
        answers.read(1)
        check_size(size, name)
        return data
