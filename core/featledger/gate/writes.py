"""Writing the files of one change: all of them, or none."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from featledger.files import replace_if_unchanged
from featledger.model.errors import WriteError


class ConcurrentWrite(Exception):
    """Someone who ignores our lock wrote a file first."""


class Rewrite(NamedTuple):
    path: Path
    before: bytes | None  # None where there is no file
    after: bytes | None


def read_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise WriteError(f"Could not read {path}: {error.strerror}. Nothing was changed.") from error


def write_all(rewrites: Sequence[Rewrite]) -> None:
    for done, rewrite in enumerate(rewrites):
        try:
            if not _swap(*rewrite):
                raise ConcurrentWrite
        except (ConcurrentWrite, WriteError):
            take_back(rewrites[:done])
            raise


def take_back(rewrites: Sequence[Rewrite]) -> bool:
    """Reverts the rewrites, and returns False if a file keeps our change."""
    stuck = [rewrite for rewrite in rewrites if not _take_back(*rewrite)]
    return not stuck


def _take_back(path: Path, before: bytes | None, after: bytes | None) -> bool:
    with suppress(WriteError):
        now = read_if_there(path)
        if now and after and now != after and now.startswith(after):
            return _swap(path, now, (before or b"") + now[len(after) :])
        return _swap(path, after, before)
    return False


def _swap(path: Path, before: bytes | None, after: bytes | None) -> bool:
    if before is not None and after is not None:
        return replace_if_unchanged(path, before, after)
    with suppress(OSError):  # the write below says what is wrong
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        if after is not None:
            mode = 0o777 if after.startswith(b"#!") else 0o666
            # Appending, since an agent's `>>` may land in the new file before our text does.
            with open(path, "ab", opener=lambda name, flags: os.open(name, flags | os.O_EXCL, mode)) as file:
                file.write(after)
        elif read_if_there(path) == before:
            path.unlink(missing_ok=True)
        else:
            return False
    except FileExistsError:
        return False
    except OSError as error:
        raise WriteError(f"Could not write {path}: {error.strerror}. The file is unchanged.") from error
    return True


@contextmanager
def keeping_late_appends(rewrite: Rewrite) -> Iterator[None]:
    """Copies to the new file what another process appends to the old one just as we replace it."""
    with ExitStack() as stack:
        with suppress(OSError):
            old = stack.enter_context(rewrite.path.open("rb"))
            stack.callback(_carry_over, old, rewrite)
        yield


def _carry_over(old: BinaryIO, rewrite: Rewrite) -> None:
    before = rewrite.before or b""
    with suppress(OSError):
        if (
            os.fstat(old.fileno()).st_nlink == 0
            and (data := old.read()) != before
            and data.startswith(before)
        ):
            with rewrite.path.open("ab") as file:
                file.write(data[len(before) :])
