"""Telling what git did to the working tree and the branches from what somebody did by hand."""

import os
from contextlib import suppress
from typing import NamedTuple

from featledger.git.command import git_answer, literal
from featledger.git.repository import Repository, status
from featledger.model.errors import GitError


class BranchLog(NamedTuple):
    birth: str  # the entry that created the branch; empty if the log does not reach back to it
    commits: set[str]  # all that the branch has pointed to


def branch_log(repository: Repository, branch: str) -> BranchLog:
    options = ("--date=unix", "--format=%H %gd %gs")
    log = git_answer(repository.root, "reflog", "show", *options, f"refs/heads/{branch}", "--") or ""
    entries = [line.split(" ", 2) for line in log.split("\n") if line.count(" ") >= 2]
    if not (entries and entries[-1][2].startswith("branch: Created from")):
        return BranchLog("", set())
    commit, selector, _ = entries[-1]
    return BranchLog(commit + selector[selector.rindex("@") :], {entry[0] for entry in entries})


def was_put_back(repository: Repository, name: str) -> bool:
    """Whether git put this file back to HEAD's version along with all other changes, as a stash does.

    Only a file that git wrote has the time that the index holds for it.
    """
    root = repository.root
    with suppress(OSError, GitError):
        written = os.stat(root / name).st_mtime_ns
        entry = git_answer(root, "ls-files", "--debug", "--", *literal([name])) or ""
        if "mtime: {}:{}\n".format(*divmod(written, 10**9)) in entry:
            changes = status(root)
            edited = (path for letters, path in changes if letters[1] == "M")
            spared = any(os.lstat(root / path).st_ctime_ns < written for path in edited)
            return not spared and all(path != name for _, path in changes)
    return False


def stash_holding(repository: Repository, name: str, data: bytes) -> str | None:
    """The latest stash, if it holds this version of the file."""
    stash = git_answer(repository.root, "rev-parse", "--quiet", "--verify", "refs/stash")
    held = stash and repository.committed(stash, name)
    return stash if held and held.splitlines() == data.splitlines() else None


def is_applied(repository: Repository, stash: str) -> bool:
    """Whether the files that a stash changed are as it holds them."""
    root = repository.root
    stashed = git_answer(root, "diff", "--name-only", "-z", f"{stash}^", stash, "--")
    differing = git_answer(root, "diff", "--name-only", "-z", stash, "--")
    if stashed is None or differing is None:
        return False
    return not set(stashed.split("\0")[:-1]).intersection(differing.split("\0"))
