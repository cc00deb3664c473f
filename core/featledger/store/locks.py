"""Lock files in the store. The system frees a lock however its holder ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from featledger.store.folders import make_folder, open_private


@contextmanager
def exclusively(path: Path) -> Iterator[None]:
    descriptor = open_lock(path)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def try_to_take(path: Path) -> int | None:
    """Takes this lock and gives its descriptor, unless another process has it."""
    descriptor = open_lock(path)
    if try_lock(descriptor, fcntl.LOCK_EX):
        return descriptor
    os.close(descriptor)
    return None


def open_lock(path: Path) -> int:
    make_folder(path.parent)
    return open_private(path, os.O_RDWR | os.O_CREAT)


def try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
