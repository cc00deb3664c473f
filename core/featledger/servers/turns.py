"""Taking turns at a fixed port, where a check in one worker's tree could reach another worker's server."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

from featledger.process.borrowed import borrowed_at

_POLL_SECONDS = 0.1


@contextmanager
def turn_at_fixed_ports(root: Path, cancel: Event) -> Iterator[None]:
    """In a job's worktree, waits until no other worktree of the project has the turn, or for `cancel`."""
    if borrowed_at(root) is None:
        yield
        return
    with open(root.parents[1] / "ports.lock", "a+b", buffering=0) as lock:
        taken = False
        while not cancel.is_set():
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                lock.truncate(0)
                lock.write(bytes(root))
                taken = True
            # An agent runs checks while its worker has the turn.
            if taken or os.pread(lock.fileno(), 4096, 0) == bytes(root):
                break
            cancel.wait(_POLL_SECONDS)
        try:
            yield
        finally:
            if taken:
                lock.truncate(0)
