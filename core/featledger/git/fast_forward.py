"""Fast-forwarding a branch in a tree where a person is at work."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from featledger.git import swap
from featledger.git.command import GIT, as_input, git, git_answer, run_git, split_names
from featledger.git.objects import SUBMODULE, read_index
from featledger.git.repository import Repository, find_repository
from featledger.model.errors import GitError
from featledger.model.text import name_some, one_line
from featledger.process.environment import own_environment

# Given a file's name, and its old, the person's and its new text. The old one is None for a new file.
Merge = Callable[[str, bytes | None, bytes, bytes], bytes]

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_START": "bisection",
}
_SWAP = "import sys; sys.path.append(sys.argv[1]); from featledger.git.swap import main; main(sys.argv[2])"


class InTheWay(Exception):
    """The person's work would be touched. The argument is a sentence for them."""


class Overtaken(Exception):
    """Something changed in the same moment, and nothing was done. Another try may succeed."""


def operation_under_way(tree: Repository) -> str | None:
    """The merge, rebase or the like that a person has yet to finish."""
    return next((name for mark, name in _OPERATIONS.items() if (tree.git_dir / mark).exists()), None)


def tree_on(repository: Repository, branch: str) -> Repository | None:
    """The worktree that has the branch checked out, or is rebasing or bisecting it."""
    if repository.head().branch == branch:
        return repository
    for block in git(repository.root, "worktree", "list", "--porcelain").split("\n\n"):
        first, *facts = block.splitlines() or [""]
        root, is_on = Path(first.removeprefix("worktree ")), f"branch refs/heads/{branch}" in facts
        if (is_on or "detached" in facts) and root.is_dir() and (tree := find_repository(root)):
            marks = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
            left = [path.read_text().strip() for name in marks if (path := tree.git_dir / name).exists()]
            if is_on or branch in left or f"refs/heads/{branch}" in left:
                return tree
    return None


def move_ref(root: Path, ref: str, new: str, old: str, message: str) -> bool:
    """Moves a ref that is still at `old`. Git gets a session of its own, so a kill of ours leaves no lock."""
    command = [*GIT, "update-ref", "-m", message, ref, new, old]
    done = subprocess.run(
        command, cwd=root, env=own_environment(), input=b"", capture_output=True, start_new_session=True
    )
    if done.returncode and git_answer(root, "rev-parse", "--verify", "--quiet", ref) == old:
        raise GitError(f"git could not move {ref}: {os.fsdecode(done.stderr).strip()}")
    return done.returncode == 0


def finish_interrupted(tree: Repository) -> None:
    """Undoes or finishes a fast-forward that was killed."""
    if _folder(tree).exists():
        with _staging(tree):
            pass


def fast_forward(
    tree: Repository,
    ref: str,
    old: str,
    new: str,
    message: str,
    is_merged: Callable[[str], bool],
    merge: Merge,
    as_edited: Collection[str] = (),
) -> None:
    """Moves the ref that is checked out, and the files that differ. Raises InTheWay or Overtaken.

    The person's edits of the files that `is_merged` stay as they were: staged, or not. Those named in
    `as_edited` go through `merge` even without an edit.
    """
    if operation := operation_under_way(tree):
        raise InTheWay(f"A {operation} is under way in {tree.root}.")
    with _staging(tree) as (folder, lock):
        index = swap.content_of(tree.git_dir / "index")
        entries, files = _Preparation(tree, folder, old, new).run(is_merged, merge, as_edited)
        ref_lock = (tree.git_dir if ref == "HEAD" else tree.common_dir) / f"{ref}.lock"
        plan = swap.Plan(
            str(tree.root), str(tree.git_dir), ref, str(ref_lock), old, new, message, index, entries, files
        )
        (folder / "draft").write_text(json.dumps(plan))
        (folder / "draft").rename(folder / swap.PLAN)
        problem = _run_swap(folder, lock)
    if git_answer(tree.root, "merge-base", "--is-ancestor", new, ref) is None:
        raise Overtaken(problem or "the process that moves the files was killed")


def _run_swap(folder: Path, lock: int) -> str:
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _SWAP, Path(__file__).parents[2], folder],
        env=own_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        pass_fds=[lock],
    ) as process:
        said = process.communicate()[0]
    if process.returncode < 0:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)  # its git must not move the branch after we undo the rest
    return one_line(os.fsdecode(said))


def _folder(tree: Repository) -> Path:
    """A folder from which files can be renamed into the tree."""
    on_one_disk = tree.git_dir.stat().st_dev == tree.root.stat().st_dev
    return tree.git_dir / "featledger-delivery" if on_one_disk else tree.root / ".featledger-delivery"


@contextmanager
def _staging(tree: Repository) -> Iterator[tuple[Path, int]]:
    """The empty folder, and the lock that keeps others from it."""
    folder = _folder(tree)

    def clear() -> None:
        swap.settle(folder)
        shutil.rmtree(folder, ignore_errors=True)

    lock = os.open(tree.git_dir, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        clear()
        folder.mkdir(0o700)
        (folder / ".gitignore").write_text("*\n")
        try:
            yield folder, lock
        finally:
            clear()
    finally:
        os.close(lock)


class _Preparation:
    """Fills the folder with the new index and the new files, and touches nothing else."""

    def __init__(self, tree: Repository, folder: Path, old: str, new: str) -> None:
        self._root, self._folder, self._new = tree.root, folder, new
        self._index = {"GIT_INDEX_FILE": str(folder / swap.INDEX)}
        if (tree.git_dir / "index").exists():
            shutil.copy2(tree.git_dir / "index", folder / swap.INDEX)  # git judges entries by its time
        words = split_names(git(tree.root, "diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", old, new))
        self._was: dict[str, str] = {}  # "mode blob" by name, or empty
        self._now: dict[str, str] = {}
        for facts, name in zip(words[::2], words[1::2], strict=True):
            old_mode, mode, old_blob, blob, status = facts[1:].split()
            self._was[name] = f"{old_mode} {old_blob}" * (status != "A")
            self._now[name] = f"{mode} {blob}" * (status != "D")

    def run(
        self, is_merged: Callable[[str], bool], merge: Merge, as_edited: Collection[str]
    ) -> tuple[list[tuple[str, str, str]], list[tuple[str, str, str]]]:
        """The plan's entries and files."""
        root, was, now = self._root, self._was, self._now
        staged = {
            each.name: f"{each.mode} {each.blob}" if each.stage == "0" else "conflict"
            for each in read_index(root, self._index["GIT_INDEX_FILE"])
        }
        tags = split_names(git(root, "ls-files", "-t", "-z", env=self._index))
        hidden = [tag[2:] for tag in tags if tag[0] == "S" and tag[2:] in now]
        # Read before git compares them, so that a save after that look is noticed.
        seen = {name: swap.content_of(root / name) for name in now}
        sparse = {name for name in hidden if not seen[name]}
        links = {name for name in now if was[name].startswith(SUBMODULE) or now[name].startswith(SUBMODULE)}
        on_disk = sorted(now.keys() - sparse - links, key=lambda name: (bool(now[name]), name))
        self._check_out({name: now[name] for name in on_disk}, "new")
        leaving = {name for name in on_disk if not now[name]}
        seen |= {name: "" for name in on_disk if seen[name] == "other" and self._empties(name, leaving)}
        unlike_old = self._unlike({name: was[name] for name in on_disk}, seen)
        edited = self._unlike({name: now[name] for name in unlike_old}, seen)
        edited |= {name for name in as_edited if name in on_disk and was[name] and name not in unlike_old}
        blocked = {name for name in on_disk if now[name] and self._has_file_above(name, leaving)}
        blocked |= _clashes({name for name in now if now[name]}, staged.keys() - now.keys())
        entries = dict(now)
        for name in now:
            mergeable = is_merged(name) and now[name].startswith("100") and staged.get(name) != "conflict"
            if staged.get(name, "") not in (was[name], now[name]):
                if mergeable and name in staged:
                    entries[name] = self._merge_staged(name, staged[name], merge)
                else:
                    blocked.add(name)
            if name in edited and not (mergeable and seen[name][:1].isdecimal()):
                blocked.add(name)
        if blocked:
            names = one_line(name_some(sorted(blocked), 3))
            raise InTheWay(f"You have uncommitted changes in {names}. Commit, stash or undo them.")
        files: list[tuple[str, str, str]] = []
        for name in on_disk:
            coming = self._folder / "new" / name
            if name in edited:
                self._merge_file(name, seen[name], merge)
            elif name in unlike_old:
                continue  # it is already what it is to become
            after = swap.content_of(coming) if now[name] else ""
            if after != seen[name]:
                if after:
                    coming.rename(self._folder / str(len(files)))
                files.append((name, seen[name], after))
        self._stage(entries, self._index)
        if hidden := [name for name in hidden if now[name]]:
            git(
                root,
                "update-index",
                "--skip-worktree",
                "-z",
                "--stdin",
                stdin=as_input(hidden),
                env=self._index,
            )
        for name in links:
            if now[name].startswith(SUBMODULE) and not seen[name]:
                (root / name).mkdir(parents=True, exist_ok=True)
        return [(name, staged.get(name, ""), entry) for name, entry in entries.items()], files

    def _stage(self, entries: Mapping[str, str], index: Mapping[str, str]) -> None:
        rows = sorted(entries.items(), key=lambda row: bool(row[1]))
        git(
            self._root,
            "update-index",
            "-z",
            "--index-info",
            stdin=swap.index_info(rows, self._new),
            env=index,
        )

    def _index_of(self, entries: Mapping[str, str]) -> dict[str, str]:
        """The environment for a new index with these entries alone."""
        (path := self._folder / "few").unlink(missing_ok=True)
        index = {"GIT_INDEX_FILE": str(path)}
        self._stage({name: entry for name, entry in entries.items() if entry}, index)
        return index

    def _check_out(self, entries: Mapping[str, str], below: str) -> None:
        """Writes the files as a checkout would, through the filters for line ends and the like."""
        prefix = f"--prefix={self._folder / below}/"
        git(self._root, "checkout-index", "--all", "--force", prefix, env=self._index_of(entries))

    def _unlike(self, entries: Mapping[str, str], seen: Mapping[str, str]) -> set[str]:
        """The names whose files are not what these entries say. No flag or time in the index hides one."""
        unlike = {name for name, entry in entries.items() if bool(entry) != bool(seen[name])}
        if present := {name: entry for name, entry in entries.items() if entry and seen[name]}:
            index = self._index_of(present)
            run_git(self._root, "update-index", "-q", "--refresh", env=index)
            unlike.update(split_names(git(self._root, "diff-files", "--name-only", "-z", env=index)))
        return unlike

    def _empties(self, name: str, leaving: Collection[str]) -> bool:
        """Whether this is a folder that goes with the files that are deleted."""
        inside = [path for path in (self._root / name).rglob("*") if path.is_symlink() or not path.is_dir()]
        return bool(inside) and all(path.relative_to(self._root).as_posix() in leaving for path in inside)

    def _has_file_above(self, name: str, leaving: Collection[str]) -> bool:
        above = (self._root / each for each in Path(name).parents[:-1] if each.as_posix() not in leaving)
        return any(path.is_symlink() or path.is_file() for path in above)

    def _merge_staged(self, name: str, staged: str, merge: Merge) -> str:
        old, own, new = (self._blob(entry) for entry in (self._was[name], staged, self._now[name]))
        blob = git(self._root, "hash-object", "-w", "--stdin", stdin=merge(name, old, own or b"", new or b""))
        return f"{staged.partition(' ')[0]} {blob.strip()}"

    def _merge_file(self, name: str, seen: str, merge: Merge) -> None:
        own, coming = (self._root / name).read_bytes(), self._folder / "new" / name
        if swap.content(own, seen.endswith("x")) != seen:
            raise Overtaken(f"{name} keeps changing")
        self._check_out({name: self._was[name]}, "old")
        old = (self._folder / "old" / name).read_bytes() if self._was[name] else None
        coming.write_bytes(merge(name, old, own, coming.read_bytes()))
        shutil.copymode(self._root / name, coming)

    def _blob(self, entry: str) -> bytes | None:
        return os.fsencode(git(self._root, "cat-file", "blob", entry.partition(" ")[2])) if entry else None


def _clashes(coming: Collection[str], staged: Collection[str]) -> set[str]:
    """The staged files that are where a coming file needs a folder, or below a coming file."""

    def folders(name: str) -> Sequence[str]:
        return [name[:at] for at, letter in enumerate(name) if letter == "/"]

    below = tuple(f"{name}/" for name in coming)
    above = {folder for name in coming for folder in folders(name)}
    return {name for name in staged if name in above or name.startswith(below)}
