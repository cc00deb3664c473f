"""Moving a working tree's files, its branch and its index on together, or not at all.

`git merge --ff-only` will not do: it overwrites ignored files and those saved after its look, refuses an
edited ledger, and leaves a lock and half a checkout if it is killed. This runs as a process of its own, which
outlives a killed job for the moment that it takes. If it is killed too, `settle` undoes or finishes its work.
It imports little, to start quickly.
"""

import json
import os
import signal
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from featledger.files import exchange
from featledger.git.command import as_input, git, git_answer, run_git, split_names
from featledger.model.hashing import sha256

PLAN, INDEX = "plan.json", "index"
_LOCK_SECONDS = 2.0


class Plan(NamedTuple):
    """Kept in a folder, beside the new index and one slot for each file. A slot trades with its file."""

    root: str
    git_dir: str
    ref: str  # HEAD, if that is detached
    ref_lock: str
    old: str
    new: str
    message: str  # for the reflog
    old_index: str  # the content of the index that the new one was made from
    entries: Sequence[tuple[str, str, str]]  # of the index: name, then "mode blob" before and after
    files: Sequence[tuple[str, str, str]]  # name, then content before and after; deletions come first


class _Overtaken(Exception):
    """Someone else changed something first."""


def content_of(path: Path) -> str:
    """Stands for what is at the path. Empty if there is nothing."""
    try:
        mode = path.lstat().st_mode
        if not stat.S_ISREG(mode):
            return f"link:{os.readlink(path)}" if stat.S_ISLNK(mode) else "other"
        return content(path.read_bytes(), bool(mode & stat.S_IXUSR))
    except (FileNotFoundError, NotADirectoryError):
        return ""


def content(data: bytes, executable: bool) -> str:
    return f"{len(data)}:{sha256(data).hexdigest()}:{'x' * executable}"


def index_info(entries: Sequence[tuple[str, str]], like: str) -> bytes:
    """The input of `update-index -z --index-info`. An empty entry is removed. `like` is any hash."""
    return as_input(f"{entry or '0 ' + '0' * len(like)}\t{name}" for name, entry in entries)


def main(folder: str) -> None:
    """Carries the folder's plan out, and prints what stopped it."""
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    try:
        _carry_out(Path(folder), _read(Path(folder)))
        problem = ""
    except (_Overtaken, OSError) as error:
        problem = str(error)
    finally:
        settle(Path(folder), was_killed=False)
    with suppress(OSError):
        os.write(1, os.fsencode(problem))


def _carry_out(folder: Path, plan: Plan) -> None:
    root, index = Path(plan.root), Path(plan.git_dir, "index")
    _lock(folder, plan)
    if content_of(index) != plan.old_index:
        raise _Overtaken("the index keeps changing")
    for slot, (name, before, _) in enumerate(plan.files):
        if not _trade_if(root, name, before, folder / str(slot)):
            raise _Overtaken(f"{name} keeps changing")
    run_git(root, "update-index", "-q", "--refresh", env={"GIT_INDEX_FILE": str(folder / INDEX)})
    for slot, (name, before, _) in enumerate(plan.files):
        if content_of(folder / str(slot)) != before:  # by a program that had it open
            raise _Overtaken(f"{name} keeps changing")
    if not _is_checked_out(plan):
        raise _Overtaken("the branch was switched")
    done = run_git(root, "update-ref", "-m", plan.message, plan.ref, plan.new, plan.old)
    if done.returncode:
        raise _Overtaken(os.fsdecode(done.stderr).strip())


def settle(folder: Path, was_killed: bool = True) -> None:
    """Finishes the folder's plan if the branch has moved, and undoes it if not. It is safe to repeat."""
    if not (folder / PLAN).exists():
        return
    plan = _read(folder)
    root, lock = Path(plan.root), Path(plan.git_dir, "index.lock")
    is_ours = lock.is_symlink() and lock.readlink() == folder / PLAN
    if is_ours and was_killed:
        clear_locks([Path(plan.ref_lock), Path(plan.git_dir, "HEAD.lock")])
    slots = [(folder / str(number), *file) for number, file in enumerate(plan.files)]
    if git_answer(root, "merge-base", "--is-ancestor", plan.new, plan.ref) is not None:
        _finish_index(folder, plan, is_ours)
        for slot, name, before, _ in slots:
            _keep_late_write(slot, before, root / name)
    # Once the person has committed some of these files, they are theirs.
    elif is_ours or git_answer(root, "rev-parse", "HEAD") == plan.old:
        for slot, name, before, after in reversed(slots):
            if content_of(slot) != after and not _trade_if(root, name, after, slot):
                _keep_late_write(slot, before, root / name)
    if is_ours:
        lock.unlink()
    (folder / PLAN).unlink()


def clear_locks(locks: Sequence[Path]) -> None:
    """Removes the locks of a git that was killed, once a living one has had time to end."""
    end = time.monotonic() + _LOCK_SECONDS
    while any(lock.exists() for lock in locks) and time.monotonic() < end:
        time.sleep(0.02)
    for lock in locks:
        lock.unlink(missing_ok=True)


def _read(folder: Path) -> Plan:
    return Plan(*json.loads((folder / PLAN).read_bytes()))


def _lock(folder: Path, plan: Plan) -> None:
    """Takes git's lock on the index. As a link, it says whose it is from its first instant."""
    end = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < end:
        with suppress(FileExistsError):
            Path(plan.git_dir, "index.lock").symlink_to(folder / PLAN)
            return
        time.sleep(0.02)
    raise _Overtaken("another git command holds index.lock")


def _is_checked_out(plan: Plan) -> bool:
    return (git_answer(Path(plan.root), "symbolic-ref", "--quiet", "HEAD") or "HEAD") == plan.ref


def _finish_index(folder: Path, plan: Plan, is_locked: bool) -> None:
    root, index = Path(plan.root), Path(plan.git_dir, "index")
    if not (folder / INDEX).exists():
        return
    if is_locked:
        os.replace(folder / INDEX, index)
    elif _is_checked_out(plan):  # the person removed our lock, and may have staged things since
        rows = (row.partition("\t") for row in split_names(git(root, "ls-files", "--stage", "-z")))
        staged = {name: facts.rpartition(" ")[0] for facts, _, name in rows}
        behind = [(name, after) for name, before, after in plan.entries if staged.get(name, "") == before]
        git(root, "update-index", "-z", "--index-info", stdin=index_info(behind, plan.new))


def _trade_if(root: Path, name: str, expected: str, slot: Path) -> bool:
    """Trades the file for what is in the slot, if it is as expected. Either may be absent."""
    path, offered = root / name, content_of(slot)
    if content_of(path) != expected:
        return False
    try:
        _trade(root, name, slot, is_there=bool(expected))
    except (FileExistsError, FileNotFoundError):
        return False
    if content_of(slot) == expected:
        return True
    _trade(root, name, slot, is_there=bool(offered))
    _keep_late_write(slot, offered, path)
    return False


def _trade(root: Path, name: str, slot: Path, is_there: bool) -> None:
    path = root / name
    if not is_there:
        path.parent.mkdir(parents=True, exist_ok=True)
        _create(slot, path)
    elif not os.path.lexists(slot):
        path.rename(slot)
        with suppress(OSError):
            for folder in Path(name).parents[:-1]:
                (root / folder).rmdir()
    elif not exchange(str(slot), path):
        coming = slot.rename(slot.with_suffix(".new"))
        os.link(path, slot, follow_symlinks=False)
        coming.replace(path)


def _create(slot: Path, path: Path) -> None:
    """Moves the slot's file to a path where there is none."""
    if not exchange(str(slot), path, only_if_free=True):
        if os.path.lexists(path):
            raise FileExistsError(path)
        slot.rename(path)


def _keep_late_write(slot: Path, expected: str, path: Path) -> None:
    """Gives the file what was written to its former self, as if that had been saved a moment later."""
    if content_of(slot) in (expected, "") or slot.is_symlink() or not expected[:1].isdecimal():
        return
    data, size = slot.read_bytes(), int(expected.partition(":")[0])
    if path.is_file() and content(data[:size], expected.endswith("x")) == expected:
        with path.open("ab") as file:
            file.write(data[size:])
        slot.write_bytes(data[:size])
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        slot.replace(path)
