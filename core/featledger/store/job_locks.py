"""A job is alive for as long as its driver holds a lock, which the system frees however the driver ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from featledger.model.errors import Refused
from featledger.store.database import Store
from featledger.store.folders import open_private
from featledger.store.locks import exclusively, open_lock, try_lock

_reserved: dict[Path, int] = {}


def is_alive(store: Store, number: int) -> bool:
    try:
        with _lock_path(store, number).open("rb") as file:
            return not try_lock(file.fileno(), fcntl.LOCK_SH)
    except OSError:
        return False


def last_seen(store: Store, number: int) -> float:
    """When the job's driver last showed that it lived, or 0."""
    try:
        return _lock_path(store, number).with_suffix(".alive").stat().st_mtime
    except OSError:
        return 0.0


@contextmanager
def holding(store: Store, number: int) -> Iterator[int]:
    """Makes this process the job's driver, or refuses. Gives the lock's descriptor."""
    path = _lock_path(store, number)
    descriptor = _reserved.pop(path) if path in _reserved else open_lock(path)
    try:
        while not try_lock(descriptor, fcntl.LOCK_EX):
            # One who only asks holds it shared, for a moment.
            if is_alive(store, number):
                raise Refused(f"Job {number} is already running in this tree. `featledger job` shows it.")
        yield descriptor
    finally:
        os.close(descriptor)


def wait_for_driver(store: Store, number: int) -> None:
    """Waits until the job has no driver."""
    with open(_lock_path(store, number), "ab", opener=open_private) as file:
        fcntl.flock(file, fcntl.LOCK_SH)


def reserve(store: Store, number: int) -> None:
    """Takes the lock now, for this process's next `holding`."""
    with holding(store, number) as descriptor:
        inherit(store, number, os.dup(descriptor))


def inherit(store: Store, number: int, descriptor: int) -> None:
    """Hands a lock that is already taken to the next `holding`, so the job never looks interrupted."""
    os.set_inheritable(descriptor, False)
    _reserved[_lock_path(store, number)] = descriptor


def creating(store: Store) -> AbstractContextManager[None]:
    """Lets one process at a time create a job. The store's lock would hold up writers for a checkout."""
    return exclusively(store.folder / "jobs" / "creating.lock")


def _lock_path(store: Store, number: int) -> Path:
    return store.folder / "jobs" / f"{number}.lock"
