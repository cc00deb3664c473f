"""What counts as a job's changes, and how it folds an agent's commits or sets work aside."""

import hashlib
import os
from collections.abc import Callable, Collection, Sequence
from itertools import count
from pathlib import Path

from featledger.gate.accepted_tests import forget_discarded_tests
from featledger.git import submodules, worktrees
from featledger.git.code_files import code_filter
from featledger.git.commits import find_commit, is_ancestor, list_commits, read_commit
from featledger.git.repository import find_repository, identity, status
from featledger.jobs.landing.records import laid_over, records_to_commit
from featledger.model.config import LESSONS_NAME
from featledger.model.secret_files import has_secret_name, is_secret_setting
from featledger.model.secrets import holds_key
from featledger.model.text import name_some
from featledger.process.borrowed import borrowed_at
from featledger.project import Project
from featledger.source.trees import language_of
from featledger.testsuites.file_kinds import is_test_file

_is_no_cache = code_filter(lambda name: False, ())
_ROUNDS = 5  # putting a .gitignore back can bring further files to light
_MOST_NAMED = 20
_BYTES_SEARCHED = 256 * 1024  # of a file, for a key


def changed(project: Project) -> list[str]:
    """What differs from HEAD, but for secrets, caches, borrowed files, nested clones and the lessons."""
    return [name for name, is_secret in _changes(project).items() if not is_secret]


def uncommitted(project: Project) -> list[str]:
    """All that differs from HEAD, whoever's it is, but for caches, borrowed files and nested clones."""
    counts = _counts_in(project.root)
    names = (name for letters, name in status(project.root) if letters != "??" or counts(name))
    return [name for name in names if not name.endswith("/")]


def secrets(project: Project) -> list[str]:
    """The changed files that look like secrets. A job neither commits them nor undoes them."""
    return [name for name, is_secret in _changes(project).items() if is_secret]


def _changes(project: Project) -> dict[str, bool]:
    """Whether each looks like a secret. In a job's worktree, a tracked one holds only the agent's edit."""
    root, borrowed = project.root, borrowed_at(project.root)
    counts, inner, laid = _counts_in(root), submodules.checked_out(root), laid_over(project)
    listed = [
        (letters, name) for letters, name in status(root) if name not in inner and not name.endswith("/")
    ]
    is_new = {
        name: letters == "??" or "A" in letters for letters, name in listed if letters != "??" or counts(name)
    }
    return {
        name: (new or not borrowed) and not project.is_record(name) and _is_secret(root, name, new)
        for name, new in is_new.items()
        if name.lower() != LESSONS_NAME.lower() and name not in laid
    } | dict.fromkeys(submodules.changed(root, counts) if inner else (), False)


def _counts_in(root: Path) -> Callable[[str], bool]:
    """Tells whether an untracked file is anyone's work."""
    names = borrowed.names if (borrowed := borrowed_at(root)) else []
    files, folders = set(names), tuple(name for name in names if name.endswith("/"))
    return lambda name: _is_no_cache(name) and name not in files and not name.startswith(folders)


def _is_secret(root: Path, name: str, is_new: bool) -> bool:
    path = root / name
    if path.is_symlink() or not path.is_file():
        return False
    if has_secret_name(name):
        return True
    # Code and tests hold made-up keys, and a commit without them would not be the work that passed.
    if not is_new or language_of(name) or is_test_file(name) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        text = file.read(_BYTES_SEARCHED).decode("latin-1")
    # In a job's worktree, a password in new settings is one that the agent made up.
    return holds_key(text) or (not borrowed_at(root) and is_secret_setting(name, text))


def submodule_refusal(project: Project, names: Collection[str]) -> str | None:
    """Why these files cannot be committed: a clone would lack the work inside a submodule."""
    root = project.root
    inner = [name for name in submodules.checked_out(root) if name in names]
    if faults := [name for name in inner if not is_untouched_submodule(root, name)]:
        return (
            f"There is work inside the submodule {name_some(faults)}, which a clone of this project would "
            "lack. A job may only move a submodule to a commit that its remote has. "
            "Undo that work, and do without it."
        )
    return None


def is_untouched_submodule(root: Path, name: str) -> bool:
    """Whether it holds no edits and no commits of its own."""
    counts, folder = _counts_in(root), root / name
    if submodules.edited(folder, lambda inner: counts(f"{name}/{inner}")):
        return False
    return submodules.head_of(folder) == submodules.committed(root, name) or submodules.is_published(folder)


def ignored(project: Project) -> list[str]:
    """The ignored files, and the ignored folders with a slash."""
    return [name for letters, name in status(project.root, ignored=True) if letters == "!!"]


def changed_code(project: Project) -> dict[str, str]:
    """Each changed file other than the records, with a hash of what it holds."""
    return {name: hash_of(project.root / name) for name in changed(project) if not project.is_record(name)}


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
        inner = set(submodules.checked_out(root)) & set(code)
        worktrees.commit_on_branch(
            root,
            branch,
            [name for name in names if name not in inner],
            message,
            texts=records_to_commit(project),
        )
        for name in inner:
            worktrees.start_branch(root, branch)
            _set_submodule_aside(root, root / name, branch, message)
        worktrees.discard_changes(root, [name for name in code if name not in inner])
        forget_discarded_tests(project, code)
    return find_commit(root, f"refs/heads/{branch}") is not None


def _set_submodule_aside(root: Path, folder: Path, branch: str, message: str) -> None:
    """Saves its work on a branch of that name in the person's own copy of the submodule, then undoes it."""
    counts, prefix = _counts_in(root), folder.relative_to(root)
    names = submodules.edited(
        folder, lambda name: counts(f"{prefix}/{name}") and not _is_secret(folder, name, True)
    )
    inner = set(submodules.checked_out(folder)) & set(names)
    for name in inner:
        _set_submodule_aside(root, folder / name, branch, message)
    files = [name for name in names if name not in inner]
    worktrees.reset(folder)
    worktrees.start_branch(folder, branch)
    worktrees.commit_on_branch(folder, branch, files, message, identity(root))
    if (borrowed := borrowed_at(root)) and (theirs := borrowed.home / prefix).joinpath(".git").exists():
        submodules.fetch_branch(theirs, folder, f"refs/heads/{branch}", branch)
    worktrees.discard_changes(folder, files)
    outer = find_repository(folder.parent)
    commit = outer and submodules.committed(outer.root, str(folder.relative_to(outer.root)))
    if commit and commit != submodules.head_of(folder):
        worktrees.force_checkout(folder, commit)


def where_set_aside(project: Project, branch: str) -> str:
    """Names the branch and the files on it, as in "the branch B (a.py, b.py)"."""
    root = project.root
    names = [name for name in worktrees.changed_on(root, branch) if not project.is_record(name)]
    inner = (
        name for name in submodules.checked_out(root) if find_commit(root / name, f"refs/heads/{branch}")
    )
    names += [f"a branch of that name in the submodule {name}" for name in inner]
    return f"the branch {branch}" + f" ({name_some(names, _MOST_NAMED)})" * bool(names)


def switch_back(project: Project, target: str) -> None:
    """Checks the target out by force, but keeps the secrets, which were not set aside."""
    kept = {project.root / name: (project.root / name).read_bytes() for name in secrets(project)}
    worktrees.force_checkout(project.root, target)
    for path, content in kept.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def without(names: Sequence[str], spared: Collection[str]) -> list[str]:
    """The names that are not spared. In `spared`, one that ends in a slash stands for all below it."""
    files, folders = set(spared), tuple(name for name in spared if name.endswith("/"))
    return [name for name in names if name not in files and not name.startswith(folders)]


def hash_of(path: Path) -> str:
    if path.is_symlink():
        return os.readlink(path)
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() + "x" * bool(path.stat().st_mode & 0o100)
