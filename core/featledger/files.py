"""Replacing a file that other programs write too."""

import errno
import fcntl
import os
import signal
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from featledger.model.errors import WriteError
from featledger.model.hashing import sha256

TEMP_SUFFIX = ".featledger-tmp"

_PENDING_SUFFIX = f".pending{TEMP_SUFFIX}"
_APPENDED_TO = (".md", ".txt")  # the backlog and the journal
_MOST_MOVED_IN_PLACE = 2_000_000
_LEASE_TRIES, _LEASE_PAUSE = 20, 0.005


def replace_if_unchanged(path: Path, expected: bytes, new: bytes) -> bool:
    """Atomically swap `expected` for `new`. False, with nothing written, if someone else got there first.

    An append to a note does not count as getting there first: see `_write_in_place`.
    """
    target = path.resolve()
    try:
        if path.suffix.lower() in _APPENDED_TO and _moves_little(expected, new):
            return _write_in_place(target, expected, new)
        # A rename would get past a read-only file's mode, which its owner set for a reason.
        os.close(os.open(target, os.O_WRONLY))
        name = str(target.with_name(f".{target.name}.{os.urandom(4).hex()}{TEMP_SUFFIX}"))
        handle = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            with os.fdopen(handle, "wb") as temp:
                temp.write(new)
                temp.flush()
                os.fsync(handle)
            # Under sudo or in a container, the file must not pass from its owner to root.
            status = target.stat()
            with suppress(OSError):
                os.chown(name, status.st_uid, status.st_gid)
            os.chmod(name, stat.S_IMODE(status.st_mode))
            # Agents ignore our lock, so compare as late as possible.
            if target.read_bytes() != expected:
                return False
            if not exchange(name, target):
                return _replace_without_swapping(name, target, expected)
            if Path(name).read_bytes() != expected:
                # A write landed since the comparison. Its file goes back, so it can even be unfinished.
                exchange(name, target)
                return False
        except FileNotFoundError:
            return False  # the file is being replaced, or ours was cleared as a leftover
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise WriteError(f"Could not write {path}: {error.strerror}. The file is unchanged.") from error
    return True


def _replace_without_swapping(name: str, target: Path, expected: bytes) -> bool:
    """A second name keeps the old file, so that a write into it since the comparison can be put back."""
    kept = Path(f"{name}.old{TEMP_SUFFIX}")
    try:
        os.link(target, kept)
    except OSError:  # a file system without hard links, such as FAT
        os.replace(name, target)
        return True
    try:
        if kept.read_bytes() != expected:
            return False
        os.replace(name, target)
        if kept.read_bytes() == expected:
            return True
        os.replace(kept, target)
        return False
    finally:
        kept.unlink(missing_ok=True)


def exchange(one: str, other: Path, only_if_free: bool = False) -> bool:
    """Swaps two files in one step, or moves one to a free name. False where the system cannot."""
    import ctypes

    # AT_FDCWD, RENAME_EXCL or RENAME_NOREPLACE, and RENAME_SWAP or RENAME_EXCHANGE
    here, free = (-2, 4) if sys.platform == "darwin" else (-100, 1)
    swap = free if only_if_free else 2
    system = ctypes.CDLL(None)
    rename = getattr(system, "renameat2", None) or getattr(system, "renameatx_np", None)
    return rename is not None and rename(here, os.fsencode(one), here, bytes(other), swap) == 0


def _moves_little(expected: bytes, new: bytes) -> bool:
    """Moving much text in place takes long enough to be cut short by a kill."""
    untouched = expected[:-_MOST_MOVED_IN_PLACE]
    return new.startswith(untouched)


def _write_in_place(target: Path, expected: bytes, new: bytes) -> bool:
    """Keeps every `>>` append, whole and in order. After a rename, an open descriptor would write to nowhere.

    We append the room that we need. The system orders appends, so all up to the end of that room is ours to
    write, and later appends land after it. A full disk or a kill at that step leaves only blank lines.
    The text is saved beside the file before it is written, so that a write cut short can be finished.

    Shorter text is padded with blank lines, which are cut off only if nothing was appended after them. No
    system call compares and writes at once, so others are kept out meanwhile where the system can do that.
    """
    try:
        with target.open("r+b") as file, target.open("ab", buffering=0) as end:
            if file.read(len(expected)) != expected:
                return False
            room = max(0, len(new) - len(expected))
            if end.write(b"\n" * room) != room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            size = end.tell() - room if room else len(expected)
            now = os.pread(file.fileno(), size, 0)
            if not now.startswith(expected) or not os.path.sameopenfile(file.fileno(), end.fileno()):
                return False
            start = max(0, len(expected) - _MOST_MOVED_IN_PLACE)
            text = new.ljust(len(expected), b"\n")[start:] + now[len(expected) :]
            os.fsync(file.fileno())  # the room
            pending = _save_pending(target, start, now[start:] + b"\n" * room, text)
            end.close()  # it would stand in the way of the lease
            with _keeping_others_out(file.fileno()):
                if os.pread(file.fileno(), size, 0) != now:
                    pending.unlink()
                    return False
                _overwrite(file.fileno(), start, text)
                # An editor that saves by renaming may have put another file there.
                still_there = os.path.samestat(os.fstat(file.fileno()), target.stat())
                os.fsync(file.fileno())
                pending.unlink(missing_ok=True)
                if len(new) < len(expected) == os.fstat(file.fileno()).st_size:
                    os.ftruncate(file.fileno(), len(new))
                return still_there
    except FileNotFoundError:
        return False


@contextmanager
def _keeping_others_out(handle: int) -> Iterator[None]:
    """Holds a lease, under which any other program's `open` of the file waits.

    Only Linux has leases, for a file's owner, and while nobody else has it open. Otherwise this does nothing.
    """
    if sys.platform == "linux":
        for _ in range(_LEASE_TRIES):
            try:
                # The holder is told of each waiting program, by default with a signal that would end it.
                fcntl.fcntl(handle, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(handle, fcntl.F_SETLEASE, fcntl.F_WRLCK)
                break
            except BlockingIOError:
                time.sleep(_LEASE_PAUSE)
            except OSError:
                break
    try:
        yield
    finally:
        if sys.platform == "linux":
            with suppress(OSError):  # a child that was forked meanwhile would keep it beyond our `close`
                fcntl.fcntl(handle, fcntl.F_SETLEASE, fcntl.F_UNLCK)


def _overwrite(handle: int, start: int, text: bytes) -> None:
    while text:
        written = os.pwrite(handle, text, start)
        start, text = start + written, text[written:]


def _save_pending(target: Path, start: int, old: bytes, new: bytes) -> Path:
    """Saves a checksum, the place, and the old and the new text, which are equally long."""
    pending, body = target.with_name(f".{target.name}{_PENDING_SUFFIX}"), b"%d\n%b%b" % (start, old, new)
    pending.unlink(missing_ok=True)
    with open(pending, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(sha256(body).digest() + body)
        file.flush()
        os.fsync(file.fileno())
    return pending


def _finish_pending(pending: Path) -> None:
    """Finishes a write that was cut short, which leaves a mixture of the old bytes and the new."""
    target, saved = pending.with_name(pending.name[1 : -len(_PENDING_SUFFIX)]), pending.read_bytes()
    if sha256(saved[32:]).digest() != saved[:32] or target.is_symlink() or not target.is_file():
        return
    start, _, texts = saved[32:].partition(b"\n")
    old, new = texts[: len(texts) // 2], texts[len(texts) // 2 :]
    with target.open("r+b") as file:
        now = os.pread(file.fileno(), len(new), int(start))
        if (
            now != old
            and len(now) == len(new)
            and all(x in (a, b) for x, a, b in zip(now, old, new, strict=False))
        ):
            _overwrite(file.fileno(), int(start), new)
            os.fsync(file.fileno())


def clear_leftovers(folder: Path) -> None:
    """Finishes the half-done writes of writers that were killed, and removes their temporary files."""
    for leftover in folder.glob(f".*{TEMP_SUFFIX}"):
        with suppress(OSError):
            if leftover.name.endswith(_PENDING_SUFFIX) and leftover.is_file():
                _finish_pending(leftover)
            leftover.unlink()
