"""Taking the slow parts on a thread of their own, so that they never hold up the screen."""

from collections.abc import Callable
from threading import Event, Thread
from typing import TYPE_CHECKING

from featledger.model.pacing import in_background
from featledger.model.view import Snapshot
from featledger.snapshot.project import Project
from featledger.store.crash_log import explain

if TYPE_CHECKING:
    from featledger.snapshot.full import Past

_SETTLE_SECONDS = 0.25  # changes come in bursts


class PastWorker:
    def __init__(self, project: Project, on_ready: Callable[[], None]) -> None:
        self._project, self._on_ready = project, on_ready
        self.past: Past | None = None
        self._snapshot: Snapshot | None = None
        self._cause: object = None
        self._wanted, self._stopped = Event(), Event()
        self._thread = Thread(target=self._work, name="timeline", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._wanted.set()

    def offer(self, snapshot: Snapshot, cause: object) -> None:
        """Works again only when `cause` differs from the last one."""
        self._snapshot = snapshot
        if cause != self._cause:
            self._cause = cause
            self._wanted.set()

    def _work(self) -> None:
        while self._wanted.wait() and not self._stopped.wait(_SETTLE_SECONDS):
            self._wanted.clear()
            if self._snapshot and (past := self._take(self._snapshot)) != self.past:
                self.past = past
                self._on_ready()

    def _take(self, snapshot: Snapshot) -> "Past":
        from featledger.model.timeline import Timeline
        from featledger.snapshot.full import Past, take_past

        try:
            with in_background():
                return take_past(self._project, snapshot, self.past)
        except Exception as error:
            # The list must stay live whatever its history holds.
            return Past(snapshot.head.branch, Timeline(problem=explain(error)), ())
