"""The git commands that write: to a working tree, its index, or its branches."""

import shlex
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from featledger.git.command import as_input, git, git_answer, literal, run_git, split_names
from featledger.git.commits import find_commit
from featledger.git.objects import read_tree
from featledger.git.repository import list_files, repository_at
from featledger.model.secrets import mask
from featledger.process.command import Outcome, run_command
from featledger.process.temporary import temporary_folder

_LOCK_SECONDS = 10


def create_repository(root: Path, settings: Mapping[str, str]) -> None:
    git(root, "init", "--initial-branch=main")
    for name, value in settings.items():
        git(root, "config", name, value)


def add_worktree(root: Path, folder: Path, branch: str, *, is_new: bool = True) -> None:
    """Checks the branch out in the folder. A new one starts at HEAD."""
    place = ("-b", branch, str(folder), "HEAD") if is_new else (str(folder), branch)
    git(root, "-c", "submodule.recurse=false", "worktree", "add", "--quiet", *place)


def forget_worktree(root: Path, folder: Path) -> None:
    """Drops the entry of a worktree whose folder is gone. `prune` would drop the person's own too."""
    run_git(root, "worktree", "remove", "--force", str(folder))


def delete_merged_branch(root: Path, branch: str) -> None:
    """Deletes the branch if another has all of its commits, and no tree has it checked out."""
    if (
        git_answer(
            root, "rev-list", "-1", f"refs/heads/{branch}", "--not", f"--exclude={branch}", "--branches"
        )
        == ""
    ):
        run_git(root, "branch", "--delete", "--force", branch)


def has_loose_commits(root: Path) -> bool:
    """Whether HEAD has commits that no branch or tag does."""
    return bool(git(root, "rev-list", "-1", "HEAD", "--not", "--branches", "--tags", "--remotes"))


def force_checkout(root: Path, target: str) -> None:
    git(root, "checkout", "--quiet", "--force", target, "--")


def move_head(root: Path, branch: str | None, commit: str) -> None:
    """Points HEAD at the branch, or else at the commit. The files and the index stay as they are."""
    if branch:
        git(root, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
    else:
        git(root, "update-ref", "--no-deref", "HEAD", commit)


def quit_operations(root: Path) -> None:
    """Forgets a rebase or a cherry-pick that is under way."""
    for operation in ("rebase", "cherry-pick"):
        run_git(root, operation, "--quit")


def reset(root: Path, commit: str = "HEAD") -> None:
    """Moves the branch and the index to the commit, and keeps the files."""
    # An open editor runs git too, and holds the index's lock for moments.
    repository, end = repository_at(root), time.monotonic() + _LOCK_SECONDS
    while repository and repository.busy and time.monotonic() < end:
        time.sleep(0.05)
    git(root, "reset", "--quiet", commit, "--")


def commit_all(root: Path, message: str) -> None:
    git(root, "add", "--all")
    git(root, "commit", "--message", message)


def commit_files(
    root: Path,
    names: Collection[str],
    message: str,
    timeout: float,
    cancel: Event,
    texts: Mapping[str, bytes] = {},
) -> Outcome:
    """Commits these files alone, through the user's hooks, which may hang or start processes.

    `texts` are committed too, whatever the files of those names hold.
    """
    reset(root)
    _stage(root, names)
    stage_texts(root, texts)
    return commit_staged(root, message, timeout, cancel)


def commit_staged(root: Path, message: str, timeout: float, cancel: Event) -> Outcome:
    """Commits the index, if it differs from HEAD, through the user's hooks. A refusal unstages it."""
    with temporary_folder() as folder:
        text, log = Path(folder, "message"), Path(folder, "log")
        text.write_text(mask(message), errors="replace")
        command = f"git diff --cached --quiet || git commit --quiet --file {shlex.quote(str(text))}"
        outcome = run_command(
            command, cwd=root, timeout=timeout, log=log, cancel=cancel, on_output=lambda _: None
        )
    if outcome.exit_code != 0:
        reset(root)
    return outcome


def commit_on_branch(
    root: Path,
    branch: str,
    names: Collection[str],
    message: str,
    env: Mapping[str, str] = {},
    texts: Mapping[str, bytes] = {},
) -> None:
    """Commits these files on another branch, which starts at HEAD if it is new. No hook runs."""
    ref = f"refs/heads/{branch}"
    parent = find_commit(root, ref) or "HEAD"
    tree = write_tree(root, names, parent, texts)
    if tree != git(root, "rev-parse", f"{parent}^{{tree}}").strip():
        saved = git(
            root, "commit-tree", tree, "-p", parent, stdin=mask(message).encode(errors="replace"), env=env
        )
        git(root, "update-ref", ref, saved.strip())


def start_branch(root: Path, branch: str) -> None:
    """Makes the branch at HEAD, unless it exists."""
    if not find_commit(root, f"refs/heads/{branch}"):
        git(root, "update-ref", f"refs/heads/{branch}", "HEAD")


def changed_on(root: Path, branch: str) -> list[str]:
    """The files that the branch has changed since it left HEAD's history."""
    listing = git_answer(
        root, "diff", "--name-only", "--no-renames", "-z", f"HEAD...refs/heads/{branch}", "--"
    )
    return split_names(listing or "")


def point_branch(root: Path, branch: str, commit: str) -> None:
    git(root, "update-ref", f"refs/heads/{branch}", commit)


def delete_branch(root: Path, branch: str) -> None:
    git(root, "update-ref", "-d", f"refs/heads/{branch}")


def write_tree(
    root: Path, names: Collection[str], parent: str = "HEAD", texts: Mapping[str, bytes] = {}
) -> str:
    """Writes the parent's tree with these files as they are now, or as in `texts`. The index stays."""
    with _temporary_index(root, parent) as index:
        _stage(root, names, index)
        stage_texts(root, texts, index)
        return git(root, "write-tree", env=index).strip()


def restore_files(root: Path, tree: str, names: Collection[str]) -> None:
    """Makes these files what the tree has, and removes those that it lacks."""
    held = read_tree(root, tree).keys() & set(names)
    for name in set(names) - held:
        (root / name).unlink(missing_ok=True)
    with _temporary_index(root, tree) as index:
        git(root, "checkout-index", "--force", "-z", "--stdin", stdin=as_input(held), env=index)


def discard_changes(root: Path, names: Collection[str]) -> None:
    """Makes these files what the index has. An untracked one goes, with the folders that it leaves empty."""
    tracked = set(list_files(root)) & set(names)
    for name in set(names) - tracked:
        (root / name).unlink(missing_ok=True)
        for folder in (root / each for each in Path(name).parents[:-1]):
            if any(folder.iterdir()):
                break
            folder.rmdir()
    git(root, "checkout-index", "--force", "--index", "-z", "--stdin", stdin=as_input(tracked))


def stage_texts(root: Path, texts: Mapping[str, bytes], index: Mapping[str, str] = {}) -> None:
    """Stages these contents. The files stay as they are."""
    if not texts:
        return
    staged = split_names(git(root, "ls-files", "--stage", "-z", "--", *literal(texts), env=index))
    modes, entries = {row.partition("\t")[2]: row[:6] for row in staged}, []
    for name, data in texts.items():
        blob = git(root, "hash-object", "-w", "--stdin", f"--path={name}", stdin=data).strip()
        entries += ["--cacheinfo", modes.get(name, "100644"), blob, name]
    git(root, "update-index", "--add", *entries, env=index)


def _stage(root: Path, names: Collection[str], index: Mapping[str, str] = {}) -> None:
    git(
        root,
        "update-index",
        "--add",
        "--remove",
        "--replace",
        "-z",
        "--stdin",
        stdin=as_input(names),
        env=index,
    )


@contextmanager
def _temporary_index(root: Path, tree: str) -> Iterator[Mapping[str, str]]:
    """The environment in which git uses a new index that holds the tree."""
    with temporary_folder() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        git(root, "read-tree", tree, env=index)
        yield index
