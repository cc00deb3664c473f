"""Replacing a file that other programs write too."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from featledger.model.errors import WriteError

TEMP_SUFFIX = ".featledger-tmp"


def replace_if_unchanged(path: Path, expected: bytes, new: bytes) -> bool:
    """Atomically swap `expected` for `new`. False, with nothing written, if someone else got there first."""
    target = path.resolve()
    try:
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
            shutil.copymode(target, name)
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


def clear_leftovers(folder: Path) -> None:
    """Removes the temporary files of writers that were killed."""
    for leftover in folder.glob(f".*{TEMP_SUFFIX}"):
        with suppress(OSError):
            leftover.unlink()
