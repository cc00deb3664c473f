"""Reading trees, the index and blobs."""

import os
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from featledger.git.command import GIT, as_input, git, split_names
from featledger.ledger.jsontext import MAX_BYTES, check_size
from featledger.model.errors import GitError
from featledger.process.environment import own_environment

SUBMODULE, SYMLINK = "160000", "120000"  # modes
_FEW_BASES = "core.deltaBaseCacheLimit=32m"  # git would keep 96 MB of versions that it has unpacked


class Staged(NamedTuple):
    name: str
    mode: str
    blob: str  # a commit, for a submodule
    stage: str  # "0" unless it is one side of a conflict


def read_tree(root: Path, tree: str) -> dict[str, tuple[str, str]]:
    """The mode and the blob of each file in a tree or a commit."""
    rows = (row.partition("\t") for row in split_names(git(root, "ls-tree", "-r", "-z", tree)))
    return {name: (facts.partition(" ")[0], facts.rpartition(" ")[2]) for facts, _, name in rows}


def find_blobs(root: Path, files: Sequence[tuple[str, str]]) -> list[str]:
    """The blob at each commit and path; empty where there is none."""
    asked = as_input((f"{commit}:{path}" for commit, path in files), "\n")
    answers = git(root, "cat-file", "--batch-check=%(objectname)", stdin=asked).split("\n")[:-1]
    return ["" if " " in answer else answer for answer in answers]


def read_index(root: Path, index: str | None = None) -> list[Staged]:
    """The entries of the worktree's index, or of the index file that `index` names."""
    env = {"GIT_INDEX_FILE": str(root / index)} if index else {}
    listing = git(root, "ls-files", "--stage", "-z", env=env)
    rows = (row.partition("\t") for row in split_names(listing))
    return [Staged(name, *facts.split()) for facts, _, name in rows]


class Blobs(ExitStack):
    """Reads blobs through one git process, which the first read starts."""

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
