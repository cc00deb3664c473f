"""The few questions that we ask git."""

import os
import subprocess
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from featledger.model.errors import GitError
from featledger.model.records import record
from featledger.model.snapshot import Head

# Without these options, reading could refresh the index or start a monitor program.
GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")

# Git sets these for its hooks. They would point us, or a test suite, at another index or tree.
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_INTERNAL_SUPER_PREFIX",
        "GIT_NAMESPACE",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_QUARANTINE_PATH",
        "GIT_REPLACE_REF_BASE",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)


def own_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def run_git(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[bytes]:
    """`env` adds variables. A missing git is an ordinary failed result."""
    command = [*GIT, *arguments]
    try:
        return subprocess.run(
            command, cwd=folder, env={**own_environment(), **env}, input=stdin, capture_output=True
        )
    except OSError as error:
        return subprocess.CompletedProcess(command, 127, b"", str(error).encode())


def git_output(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
    done = run_git(folder, *arguments, stdin=stdin, env=env)
    if done.returncode:
        raise GitError(f"git {arguments[0]} failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def split_names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


@record
class Repository:
    root: Path  # of this worktree
    git_dir: Path
    common_dir: Path  # shared by all worktrees

    def head(self) -> Head:
        done = run_git(self.root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
        if done.returncode:
            return Head(os.fsdecode(run_git(self.root, "branch", "--show-current").stdout).strip() or None)
        commit, name = os.fsdecode(done.stdout).splitlines()[:2]
        return Head(name.removeprefix("refs/heads/") if name != "HEAD" else None, commit)

    def committed(self, commit: str, name: str) -> bytes | None:
        done = run_git(self.root, "cat-file", "blob", f"{commit}:{name}")
        return None if done.returncode else done.stdout

    def continues(self, old: str, new: str) -> bool:
        """Whether `new` builds on or amends `old`, as opposed to a reset, a rebase or a jump."""
        lost, _, gained = run_git(
            self.root, "rev-list", "--count", "--left-right", f"{old}...{new}"
        ).stdout.partition(b"\t")
        if lost != b"1":
            return lost == b"0"
        # In the graph an amended commit looks like any sibling.
        moves = run_git(self.root, "reflog", f"--max-count={int(gained)}", "--format=%gs").stdout
        return any(move.startswith(b"commit (amend)") for move in moves.splitlines())

    def edits(self, name: str, old: str, new: str) -> int:
        """How many commits since `old` changed this file."""
        done = run_git(self.root, "rev-list", "--count", f"{old}..{new}", "--", f":(literal){name}")
        return int(done.stdout or 0)

    def merge_base(self, one: str, other: str) -> str | None:
        return run_git(self.root, "merge-base", one, other).stdout.decode().strip() or None

    def forked_from(self, branch: str) -> str | None:
        """The branch that this worktree left for `branch` without changing commit, as `checkout -b` does."""
        log = os.fsdecode(run_git(self.root, "reflog", "--max-count=500", "--format=%H %gs").stdout)
        for move, earlier in pairwise(line.split(" ") for line in log.splitlines()):
            if move[1:4] == ["checkout:", "moving", "from"] and move[-1] == branch:
                return move[4] if move[0] == earlier[0] else None
        return None

    def ignores(self, folder: Path) -> bool:
        return run_git(self.root, "check-ignore", "--quiet", "--", f"{folder}/").returncode == 0

    def uncommitted(self) -> list[str]:
        status = git_output(self.root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        return [line[3:] for line in split_names(status)]

    @property
    def busy(self) -> bool:
        """Git may be half-way through a checkout: the files can be ahead of HEAD."""
        return (self.git_dir / "index.lock").exists()


def find_repository(folder: Path) -> Repository | None:
    done = run_git(folder, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
    if done.returncode:
        return None
    return Repository(*((folder / line).resolve() for line in os.fsdecode(done.stdout).splitlines()))
