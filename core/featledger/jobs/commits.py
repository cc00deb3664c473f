"""The job's own use of git: commit, fold an agent's commits, and set work aside."""

import hashlib
import os
import shlex
import tempfile
import time
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path
from threading import Event

from featledger.git.code_files import code_filter
from featledger.git.repository import git_output, run_git, split_names
from featledger.model.config import LESSONS_NAME
from featledger.process.command import Outcome, run_command
from featledger.project import Project

_is_no_cache = code_filter(lambda name: False, ())
_LOCK_SECONDS = 10
_ROUNDS = 5  # putting a .gitignore back can bring further files to light


def changed(project: Project) -> list[str]:
    """What differs from HEAD, but for untracked caches, nested repositories and a person's lessons."""
    lines = _status(project, "--untracked-files=all")
    kept = (line for line in lines if not line.startswith("??") or _is_no_cache(line[3:]))
    names = (line[3:] for line in kept if not line.endswith("/"))
    return list(dict.fromkeys(name for name in names if name.lower() != LESSONS_NAME.lower()))


def ignored(project: Project) -> list[str]:
    """Files, and folders with a slash."""
    lines = _status(project, "--untracked-files=normal", "--ignored=matching")
    return [line[3:] for line in lines if line.startswith("!!")]


def changed_code(project: Project) -> dict[str, str]:
    """Each changed file other than the records, with a hash of what it holds."""
    return {name: _hash(project.root / name) for name in changed(project) if not project.is_record(name)}


def commit(project: Project, names: Sequence[str], message: str, timeout: float, cancel: Event) -> Outcome:
    """Commits these files alone, through the user's hooks, which may hang or start processes."""
    root = project.root
    _unstage(project)
    _stage(root, names)
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "message")
        text.write_text(message, errors="replace")
        command = f"git diff --cached --quiet || git commit --quiet --file {shlex.quote(str(text))}"
        outcome = run_command(
            command,
            cwd=root,
            timeout=timeout,
            log=Path(folder, "log"),
            cancel=cancel,
            on_output=lambda _: None,
        )
    if outcome.exit_code != 0:
        _unstage(project)
    return outcome


def builds_on(project: Project, base: str) -> bool:
    return run_git(project.root, "merge-base", "--is-ancestor", base, "HEAD").returncode == 0


def branches_ahead(project: Project) -> list[str]:
    """The tips of the local branches that have gone on from HEAD."""
    options = ("--contains", "HEAD", "--no-merged", "HEAD", "--format=%(objectname)")
    return _words(project.root, "for-each-ref", *options, "refs/heads")


def holds_work_of(project: Project, base: str, tips: Sequence[str]) -> bool:
    """Whether any commit between `base` and HEAD belongs to one of these."""
    since = ("rev-list", "--count", f"{base}..HEAD")
    return _words(project.root, *since) != _words(project.root, *since, "--not", *tips)


def fold(project: Project, branch: str | None, base: str) -> str:
    """Returns to the branch at `base`, keeping the files as they are. Commits that were pushed stay.

    Gives the subject of the last commit that it undid.
    """
    root, subject = project.root, ""
    head = project.head()
    if head.commit and head.commit != base and builds_on(project, base):
        line = _words(root, "rev-list", "--first-parent", f"{base}..HEAD")
        unpushed = set(_words(root, "rev-list", f"{base}..HEAD", "--not", "--remotes"))
        base = next((each for each in line if each not in unpushed), base)
        subject = " ".join(_words(root, "log", "--no-show-signature", "-1", "--format=%s", f"{base}..HEAD"))
    for operation in ("rebase", "cherry-pick"):
        if head.branch != branch or head.commit != base:
            run_git(root, operation, "--quit")
    if head.branch != branch:
        attach = ("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        git_output(root, *(attach if branch else ("update-ref", "--no-deref", "HEAD", base)))
    _unstage(project, base)
    return subject


def free_branch(project: Project, stem: str) -> str:
    names = (f"featledger/aside/{stem}" + f"-{again}" * (again > 1) for again in count(1))
    return next(name for name in names if _tip(project.root, name) is None)


def set_aside(project: Project, branch: str, message: str, spared: Collection[str]) -> bool:
    """Saves the changes on the branch, then undoes all but the records'. Says whether the branch exists.

    It is safe to repeat.
    """
    root = project.root
    _unstage(project)
    for _ in range(_ROUNDS):
        names = without(changed(project), spared)
        code = [name for name in names if not project.is_record(name)]
        if not code:
            break
        _save(project, branch, names, message)
        _discard(root, code)
    return _tip(root, branch) is not None


def tree_with(project: Project, names: Sequence[str], parent: str = "HEAD") -> str:
    """Writes the parent's tree with these files as they are now. The index is left alone."""
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        _git(project.root, ["read-tree", parent], b"", **index)
        _stage(project.root, names, **index)
        return _git(project.root, ["write-tree"], b"", **index)


def restore_from(project: Project, tree: str, names: Sequence[str]) -> None:
    """Makes these files what the tree has, and removes those that it lacks."""
    held = set(split_names(git_output(project.root, "ls-tree", "-r", "-z", "--name-only", tree)))
    for name in set(names) - held:
        (project.root / name).unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        _git(project.root, ["read-tree", tree], b"", **index)
        _git(
            project.root, ["checkout-index", "--force", "-z", "--stdin"], _listed(held & set(names)), **index
        )


def without(names: Sequence[str], spared: Collection[str]) -> list[str]:
    """In `spared`, a name that ends in a slash stands for all below it."""
    files, folders = set(spared), tuple(name for name in spared if name.endswith("/"))
    return [name for name in names if name not in files and not name.startswith(folders)]


def _unstage(project: Project, commit: str = "HEAD") -> None:
    """An open editor runs git too, and holds the index's lock for moments."""
    end = time.monotonic() + _LOCK_SECONDS
    while project.repository and project.repository.busy and time.monotonic() < end:
        time.sleep(0.05)
    git_output(project.root, "reset", "--quiet", commit, "--")


def _save(project: Project, branch: str, names: Sequence[str], message: str) -> None:
    root = project.root
    parent = _tip(root, branch) or "HEAD"
    tree = tree_with(project, names, parent)
    if [tree] != _words(root, "rev-parse", f"{parent}^{{tree}}"):
        saved = _git(root, ["commit-tree", tree, "-p", parent], message.encode(errors="replace"))
        git_output(root, "update-ref", f"refs/heads/{branch}", saved)


def _discard(root: Path, names: Sequence[str]) -> None:
    tracked = set(split_names(git_output(root, "ls-files", "-z")))
    for name in set(names) - tracked:
        (root / name).unlink(missing_ok=True)
        for folder in (root / each for each in Path(name).parents[:-1]):
            if any(folder.iterdir()):
                break
            folder.rmdir()
    _git(root, ["checkout-index", "--force", "--index", "-z", "--stdin"], _listed(tracked & set(names)))


def _stage(root: Path, names: Sequence[str], **env: str) -> None:
    _git(root, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], _listed(names), **env)


def _listed(names: Collection[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)


def _git(root: Path, arguments: Sequence[str], given: bytes = b"", **env: str) -> str:
    return git_output(root, *arguments, stdin=given, env=env).decode().strip()


def _status(project: Project, *options: str) -> list[str]:
    return split_names(git_output(project.root, "status", "--porcelain", "-z", "--no-renames", *options))


def _words(root: Path, *arguments: str) -> list[str]:
    return git_output(root, *arguments).decode(errors="replace").split()


def _tip(root: Path, branch: str) -> str | None:
    return (
        run_git(root, "rev-parse", "--verify", "--quiet", f"refs/heads/{branch}").stdout.decode().strip()
        or None
    )


def _hash(path: Path) -> str:
    if path.is_symlink():
        return os.readlink(path)
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() + "x" * bool(path.stat().st_mode & 0o100)
