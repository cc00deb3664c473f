"""Putting one commit's changes onto another, in a tree that is ours alone."""

import glob
import os
from collections.abc import Callable, Collection
from pathlib import Path

from featledger.git.command import git, git_answer, literal, run_git, split_names
from featledger.git.diffs import changed_files
from featledger.git.objects import read_tree
from featledger.git.repository import Repository, status
from featledger.git.swap import clear_locks, index_info
from featledger.git.worktrees import discard_changes, quit_operations
from featledger.model.errors import GitError
from featledger.process.temporary import temporary_folder

_MOST_PATHS = 500  # on a command line
# The commit that is picked is never kept, so it is nobody's.
_NOBODY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "featledger"), ("EMAIL", "featledger@invalid"))
}


def pick(root: Path, base: str, commit: str, label: str, leave: Callable[[str], bool]) -> list[str]:
    """Merges the changes from `base` to `commit` into the files and the index, but for those to `leave`.

    Gives the files that conflict, with `label` in their markers. Uncommitted changes in its way are undone.
    """
    names = [name for name in changed_files(root, commit, base) if not leave(name)]
    if not names:
        return []
    files = read_tree(root, commit)
    entries = sorted(((name, " ".join(files.get(name, ()))) for name in names), key=lambda row: bool(row[1]))
    with temporary_folder() as folder:
        index = {"GIT_INDEX_FILE": str(folder / "index")}
        git(root, "read-tree", base, env=index)
        git(root, "update-index", "-z", "--index-info", stdin=index_info(entries, commit), env=index)
        tree = git(root, "write-tree", env=index).strip()
    part = git(root, "commit-tree", "--no-gpg-sign", tree, "-p", base, "-m", label, env=_NOBODY).strip()
    if in_the_way := {name for _, name in status(root)} & set(names):
        discard_changes(root, in_the_way)
    _drop_bytecode(root, names)
    settings = ("-c", "rerere.enabled=false", "-c", "submodule.recurse=false")
    done = run_git(root, *settings, "cherry-pick", "--no-commit", part)
    if done.returncode == 0:
        return []
    conflicts = split_names(git(root, "diff", "--name-only", "-z", "--diff-filter=U"))
    if not conflicts:
        raise GitError(f"git cherry-pick failed in {root}: {os.fsdecode(done.stderr).strip()}")
    return conflicts


def reset_hard(root: Path, commit: str) -> None:
    """Moves HEAD, the index and the tracked files to the commit."""
    _drop_bytecode(root, split_names(git(root, "diff-index", "--name-only", "-z", commit, "--")))
    if run_git(root, "reset", "--quiet", "--hard", "--no-recurse-submodules", commit, "--").returncode:
        quit_operations(root)
        git(root, "reset", "--quiet", "--hard", "--no-recurse-submodules", commit, "--")


def _drop_bytecode(root: Path, names: Collection[str]) -> None:
    """Python would take a file of the same size, written within the same second, for the one it compiled."""
    for path in (root / name for name in names if name.endswith(".py")):
        for compiled in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc"):
            compiled.unlink(missing_ok=True)


def clear_own_locks(tree: Repository, branches: Collection[str | None]) -> None:
    """Removes the locks that a killed git left on this tree and on these branches."""
    refs = (tree.common_dir / f"refs/heads/{branch}.lock" for branch in branches if branch)
    clear_locks([*tree.git_dir.glob("*.lock"), *refs])


def cannot_sign(root: Path) -> bool:
    """Whether commits are to be signed, and that fails."""
    wanted = git_answer(root, "config", "--type=bool", "commit.gpgSign") == "true"
    return wanted and git_answer(root, "commit-tree", "-S", "-m", "A trial", "HEAD^{tree}") is None


def with_markers(root: Path, commit: str, names: Collection[str], label: str) -> list[str]:
    """Those of the commit's files that still hold the markers of a `pick` with this label."""
    if not names:
        return []
    pattern, paths = f"^>>>>>>> [0-9a-f.]* (*{label}", literal(names) if len(names) < _MOST_PATHS else []
    found = git_answer(root, "grep", "-lIzG", "-e", pattern, commit, "--", *paths) or ""
    return [name for line in split_names(found) if (name := line.partition(":")[2]) in names]


def is_staged(root: Path, commit: str) -> bool:
    """Whether a commit of the index would be this one again, with the same parent and files."""
    parent, head, tree = git(root, "rev-parse", f"{commit}^", "HEAD", f"{commit}^{{tree}}").split()
    return parent == head and git(root, "write-tree").strip() == tree
