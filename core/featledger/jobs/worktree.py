"""The git worktrees that a job works in: adding one, making it work, and removing it."""

import math
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Event

from featledger.gate.jobs import run_setup
from featledger.git import submodules, worktrees
from featledger.git.commits import find_commit, is_ancestor
from featledger.git.environment import is_manifest
from featledger.git.repository import find_repository, list_files, repository_at
from featledger.git.scratch.checkout import Checkout
from featledger.git.scratch.lending import last_install, lend, take_libraries
from featledger.jobs import commits
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import GitError, Refused
from featledger.model.items import digest
from featledger.model.jobs import Job
from featledger.model.text import name_some
from featledger.process.borrowed import Borrowed, borrowed_at
from featledger.project import Project


def add_worktree(project: Project, number: int, worker: int = 0, on: str | None = None) -> tuple[Path, str]:
    """Checks out the HEAD of `project`, which may be the job's own tree. Gives the folder and its branch.

    With `on`, it checks out that branch instead of making one.
    """
    from platformdirs import user_state_path

    home = Path(borrowed.home) if (borrowed := borrowed_at(project.root)) else project.root
    # Not under .git, where agents may not write and test runners find no tests.
    parent = user_state_path("featledger").resolve() / "worktrees" / digest(str(home))
    parent.mkdir(parents=True, exist_ok=True)
    if parent.is_relative_to(home):
        (parent / ".gitignore").write_text("*\n")
    # Numbers start again with a new store, while branches stay.
    stem = f"job-{number}" + f"-w{worker}" * bool(worker)
    _remove_unused(project, parent / stem / home.name, f"featledger/{stem}")
    names = (stem + f"-{again}" * (again > 1) for again in count(1))
    unused = (name for name in names if not find_commit(project.root, f"refs/heads/featledger/{name}"))
    name = next(name for name in unused if not (parent / name).exists())
    folder, branch = parent / name / home.name, on or f"featledger/{name}"
    folder.parent.mkdir(0o700)  # it gets copies of the person's secrets
    worktrees.add_worktree(project.root, folder, branch, is_new=not on)
    Borrowed(str(folder), str(home)).save()
    return folder, branch


def _remove_unused(project: Project, folder: Path, branch: str) -> None:
    """Removes a worktree that a process was killed too early to record, and that nobody has worked in."""
    if folder.parent.exists() and not ((borrowed := borrowed_at(folder)) and borrowed.complete):
        tip = find_commit(project.root, f"refs/heads/{branch}")
        if tip is None or is_ancestor(project.root, tip):
            remove_worktree(project, folder, branch, records_saved=False)


def working_project(project: Project, job: Job) -> Project:
    """The job's own ledger, in the tree that it works in."""
    root = Path(job.root)
    ledger = root / (job.ledger or project.name)
    if root == project.root and ledger.resolve() == project.ledger.resolve():
        return project
    if not root.is_dir():
        raise Refused(f"The worktree of job {job.number}, {root}, is gone. End it: `featledger job stop`.")
    # An agent may have deleted the ledger just before a kill, so it is not read here.
    return Project(root, (ledger,), repository_at(root), project.read_only)


def home_project(project: Project, job: Job) -> Project:
    """The job's ledger in the person's tree."""
    root = Path(job.home)
    return Project(root, (root / (job.ledger or project.name),), find_repository(root), project.read_only)


def prepare(tree: Project, home: Project, cancel: Event) -> str | None:
    """Gives a worktree its submodules, libraries and ignored files, and runs `setup`. Says what went wrong.

    Call it whenever the tree is at other code. The files are copied once, and the rest is repeated only after
    a change of the dependencies. From then on, `run_command` keeps every command there off the person's tree.
    """
    borrowed = borrowed_at(tree.root) or Borrowed(str(tree.root), str(home.root))
    config = tree.read_config()
    try:
        _check_out_submodules(borrowed, tree.root, home.root, cancel)
        if not borrowed.complete:
            lend(borrowed, tree.is_record, cancel)
        if borrowed.set_up == digest(config.setup, _dependencies(tree.root)):
            return None
        if source := _installed_later(tree.root, home.root, borrowed.thinned):
            take_libraries(borrowed, source, [tree.root / name for name in _manifests(tree.root)], cancel)
    except (GitError, OSError) as error:
        return f"The worktree cannot be used: {error}"
    if config.setup and (problem := run_setup(tree, config, cancel)):
        return f"The worktree cannot be used, since `setup` {problem}"
    borrowed.set_up = digest(config.setup, _dependencies(tree.root))
    borrowed.save()
    return None


def remove_worktree(
    home: Project, root: Path, branch: str | None, *, records_saved: bool = True
) -> str | None:
    """Removes a job's worktree, and its branch if another has its commits. It is safe to repeat.

    One that holds unsaved work stays, and the sentence that says so is returned. With `records_saved`, its
    ledger, notes and config are copies that may go.
    """
    if root == home.root:
        return None
    borrowed = borrowed_at(root) or Borrowed(str(root), str(home.root))
    if root.is_dir() and not borrowed.removing:
        if unsaved := _unsaved(home, root, records_saved):
            return f"The worktree {root} is kept, since it holds {unsaved}."
        borrowed.removing = True
        borrowed.save()
    shutil.rmtree(root, ignore_errors=True)
    if root.exists():
        return f"The worktree {root} could not be removed whole."
    worktrees.forget_worktree(home.root, root)
    if branch:
        worktrees.delete_merged_branch(home.root, branch)
    shutil.rmtree(borrowed.folder, ignore_errors=True)
    if root.parent.is_dir() and not os.listdir(root.parent):
        root.parent.rmdir()
    return None


def _unsaved(home: Project, root: Path, records_saved: bool) -> str | None:
    repository = find_repository(root)
    if repository is None or repository.root != root:
        return "files that git no longer knows"
    if (repository.git_dir / "locked").exists():
        return "a lock of git's"
    tree = Project(root, (root / home.name,), repository, read_only=True)
    clones = [name for name in list_files(root, "untracked") if name.endswith("/")]
    names = [
        name
        for name in (
            *commits.changed(tree),
            *commits.secrets(tree),
            *clones,
            *[home.name] * (not records_saved),
        )
        if not (records_saved and (tree.is_record(name) or name == CONFIG_NAME))
        if not _is_same(root / name, home.root / name)
        if name != home.name or tree.committed(tree.head(), name) != _content(root / name)
    ]
    if names:
        return f"unsaved work: {name_some(list(dict.fromkeys(names)), 3)}"
    return "commits that are on no branch" if worktrees.has_loose_commits(root) else None


def _is_same(ours: Path, theirs: Path) -> bool:
    return (content := _content(ours)) is not None and content == _content(theirs)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _check_out_submodules(borrowed: Borrowed, root: Path, home: Path, cancel: Event) -> None:
    """Checks out those that the person has, from their objects. One that holds work is left as it is."""
    for name, commit in submodules.recorded(root).items():
        source, folder = home / name, root / name
        if not (source / ".git").exists() or not (repository := find_repository(source)):
            continue
        if not ((folder / ".git").exists() and submodules.head_of(folder)):
            Checkout(repository, folder, cancel)
            submodules.take_remotes(folder, source)
            submodules.check_out(folder, commit)
        elif commit != submodules.head_of(folder) == borrowed.submodules.get(str(folder)):
            submodules.check_out(folder, commit)
        if commit == submodules.head_of(folder) != borrowed.submodules.get(str(folder)):
            borrowed.submodules[str(folder)] = commit
            borrowed.save()
        _check_out_submodules(borrowed, folder, source, cancel)


def _installed_later(root: Path, home: Path, thinned: float) -> Path | None:
    """The tree with the same dependencies and a newer install, as that of the agent who added one."""
    wanted, newest, found = _dependencies(root), last_install(root), None
    if thinned >= newest:  # that same install may hold what has been declared since
        newest = math.nextafter(thinned, 0)
    # With no manifest, nothing that an agent installed is declared.
    agents = {each / root.name for each in root.parents[1].iterdir()} if wanted != digest() else set()
    for other in (home, *sorted(agents - {root})):
        with suppress(GitError, OSError):  # it is being added or removed
            is_ready = other == home or ((borrowed := borrowed_at(other)) and borrowed.set_up)
            if is_ready and (installed := last_install(other)) > newest and _dependencies(other) == wanted:
                newest, found = installed, other
    return found


def _manifests(root: Path) -> list[str]:
    return sorted(
        name for name in list_files(root, "unignored") if is_manifest(name) and "node_modules/" not in name
    )


def _dependencies(root: Path) -> str:
    return digest(*(f"{name} {commits.hash_of(root / name)}" for name in _manifests(root)))
