"""What counts as a job's changes, and how it folds an agent's commits or sets work aside."""

import hashlib
import os
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path

from featledger.gate.accepted_tests import forget_discarded_tests
from featledger.git import worktrees
from featledger.git.code_files import code_filter
from featledger.git.commits import find_commit, is_ancestor, list_commits, read_commit
from featledger.git.repository import status
from featledger.model.config import LESSONS_NAME
from featledger.project import Project

_is_no_cache = code_filter(lambda name: False, ())
_ROUNDS = 5  # putting a .gitignore back can bring further files to light


def changed(project: Project) -> list[str]:
    """What differs from HEAD, but for untracked caches, nested repositories and a person's lessons."""
    kept = (name for letters, name in status(project.root) if letters != "??" or _is_no_cache(name))
    names = (name for name in kept if not name.endswith("/"))
    return list(dict.fromkeys(name for name in names if name.lower() != LESSONS_NAME.lower()))


def ignored(project: Project) -> list[str]:
    """The ignored files, and the ignored folders with a slash."""
    return [name for letters, name in status(project.root, ignored=True) if letters == "!!"]


def changed_code(project: Project) -> dict[str, str]:
    """Each changed file other than the records, with a hash of what it holds."""
    return {name: _hash(project.root / name) for name in changed(project) if not project.is_record(name)}


def holds_work_of(project: Project, base: str, tips: Sequence[str]) -> bool:
    """Whether any commit between `base` and HEAD belongs to one of these."""
    since = f"{base}..HEAD"
    return list_commits(project.root, since) != list_commits(
        project.root, since, *(f"^{tip}" for tip in tips)
    )


def fold(project: Project, branch: str | None, base: str) -> str:
    """Returns to the branch at `base`, keeping the files as they are. Commits that were pushed stay.

    Gives the subject of the last commit that it undid.
    """
    root, subject = project.root, ""
    head = project.head()
    if head.commit and head.commit != base and is_ancestor(root, base):
        line = list_commits(root, f"{base}..HEAD", first_parent=True)
        unpushed = set(list_commits(root, f"{base}..HEAD", unpushed=True))
        base = next((each for each in line if each not in unpushed), base)
        subject = " ".join(read_commit(root, "HEAD").subject.split()) if base != head.commit else ""
    if head.branch != branch or head.commit != base:
        worktrees.quit_operations(root)
    if head.branch != branch:
        worktrees.move_head(root, branch, base)
    worktrees.reset(root, base)
    return subject


def free_branch(project: Project, stem: str) -> str:
    names = (f"featledger/aside/{stem}" + f"-{again}" * (again > 1) for again in count(1))
    return next(name for name in names if not find_commit(project.root, f"refs/heads/{name}"))


def set_aside(project: Project, branch: str, message: str, spared: Collection[str]) -> bool:
    """Saves the changes on the branch, then undoes all but the records'. Says whether the branch exists.

    It is safe to repeat.
    """
    root = project.root
    worktrees.reset(root)
    for _ in range(_ROUNDS):
        names = without(changed(project), spared)
        code = [name for name in names if not project.is_record(name)]
        if not code:
            break
        worktrees.commit_on_branch(root, branch, names, message)
        worktrees.discard_changes(root, code)
        forget_discarded_tests(project, code)
    return find_commit(root, f"refs/heads/{branch}") is not None


def without(names: Sequence[str], spared: Collection[str]) -> list[str]:
    """The names that are not spared. In `spared`, one that ends in a slash stands for all below it."""
    files, folders = set(spared), tuple(name for name in spared if name.endswith("/"))
    return [name for name in names if name not in files and not name.startswith(folders)]


def _hash(path: Path) -> str:
    if path.is_symlink():
        return os.readlink(path)
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() + "x" * bool(path.stat().st_mode & 0o100)
