"""Replacing a file that other programs write too."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

from featledger.model.errors import WriteError

TEMP_SUFFIX = ".featledger-tmp"

_APPENDED_TO = (".md", ".txt")  # the backlog and the journal
_MOST_MOVED_IN_PLACE = 2_000_000


def replace_if_unchanged(path: Path, expected: bytes, new: bytes) -> bool:
    """Atomically swap `expected` for `new`. False, with nothing written, if someone else got there first.

    An append to a note does not count as getting there first: see `_write_in_place`.
    """
    import tempfile

    target = path.resolve()
    try:
        if path.suffix.lower() in _APPENDED_TO and _moves_little(expected, new):
            return _write_in_place(target, expected, new)
        # A rename would get past a read-only file's mode, which its owner set for a reason.
        os.close(os.open(target, os.O_WRONLY))
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=TEMP_SUFFIX)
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
            os.replace(name, target)
        except FileNotFoundError:
            return False  # the file is being replaced, or ours was cleared as a leftover
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise WriteError(f"Could not write {path}: {error.strerror}. The file is unchanged.") from error
    return True


def _moves_little(expected: bytes, new: bytes) -> bool:
    """Moving much text in place takes long enough to be cut short by a kill."""
    untouched = expected[:-_MOST_MOVED_IN_PLACE]
    return new.startswith(untouched)


def _write_in_place(target: Path, expected: bytes, new: bytes) -> bool:
    """Keeps every `>>` append, whole and in order. After a rename, an open descriptor would write to nowhere.

    We append the room that we need. The system orders appends, so all up to the end of that room is ours to
    write, and later appends land after it. A full disk or a kill at that step leaves only blank lines.

    Shorter text is padded with blank lines, which are cut off only if nothing was appended after them. No
    system call checks and cuts at once, so an append in the instant between the two would be lost.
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
            file.seek(start)
            file.write(new.ljust(len(expected), b"\n")[start:] + now[len(expected) :])
            file.flush()
            # An editor that saves by renaming may have put another file there.
            still_there = os.path.samestat(os.fstat(file.fileno()), target.stat())
            os.fsync(file.fileno())
            if len(new) < len(expected) == os.fstat(file.fileno()).st_size:
                os.ftruncate(file.fileno(), len(new))
            return still_there
    except FileNotFoundError:
        return False


def clear_leftovers(folder: Path) -> None:
    """Removes the temporary files of writers that were killed."""
    for leftover in folder.glob(f".*{TEMP_SUFFIX}"):
        with suppress(OSError):
            leftover.unlink()
