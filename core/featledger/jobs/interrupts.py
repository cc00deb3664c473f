"""The ways in which a job's work is cut short."""

import time
from collections.abc import Callable
from threading import Event

from featledger.model.config import CONFIG_NAME
from featledger.model.snapshot import Snapshot

POLL_SECONDS = 0.5


class Halt(Exception):
    """Ends the job, for the reason given. Unfinished work is set aside."""


class Interrupted(Exception):
    """A signal came. All stays as it is, for the next driver."""


def require_accepted_config(snapshot: Snapshot) -> None:
    if not snapshot.config_accepted:
        raise Halt(f"{CONFIG_NAME} has edits that no person has accepted, so no pass would count.")


class Cancel(Event):
    """Set by a signal, or once `asked` says so. Whatever runs a command polls it, so it needs no thread."""

    def __init__(self, signal: Event, asked: Callable[[], bool]) -> None:
        super().__init__()
        self._signal, self._asked, self._due = signal, asked, 0.0

    def is_set(self) -> bool:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + POLL_SECONDS
            if self._asked():
                self.set()
        return self._signal.is_set() or super().is_set()

    def wait(self, timeout: float | None = None) -> bool:
        end = time.monotonic() + (float("inf") if timeout is None else timeout)
        while not self.is_set() and (left := end - time.monotonic()) > 0:
            self._signal.wait(min(left, POLL_SECONDS))
        return self.is_set()
