"""Keeping a snapshot current.

File events make it quick. Polling makes it sure: a watch dies with its folder, and some systems have none.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from threading import Event, Thread
from typing import TYPE_CHECKING

from featledger.model.pacing import in_background
from featledger.model.snapshot import Snapshot
from featledger.project import Project
from featledger.store.crash_log import explain
from featledger.watch.detector import ChangeDetector

if TYPE_CHECKING:
    from featledger.snapshot.full import Past


POLL_SECONDS = 1.0
_STEP_MILLISECONDS = 35  # the native watcher wakes this often, and reports a write within two steps
_SOON_SECONDS = 0.2  # while a scan is owed
_SETTLE_SECONDS = 0.25  # changes come in bursts


class Watcher:
    """Calls back on its own thread. An unreadable ledger re-sends the last snapshot with `problem` set."""

    def __init__(
        self, project: Project, on_snapshot: Callable[[Snapshot], None], on_problem: Callable[[str], None]
    ) -> None:
        self._on_snapshot = on_snapshot
        self._last: Snapshot | None = None
        self._wake, self._stopped, self._rewatch = Event(), Event(), Event()
        self._worker = PastWorker(project, self._wake.set)
        self._past_sent: object = None
        self._detector = ChangeDetector(
            project,
            self._send,
            on_problem,
            wake=self._wake,
            rewatch=self._rewatch,
            on_read=self._worker.offer,
        )
        self._threads = [
            Thread(target=job, name="watcher", daemon=True) for job in (self._keep_up, self._listen)
        ]

    def start(self) -> None:
        self._threads[0].start()

    def refresh(self) -> None:
        self._detector.refresh()

    def stop(self) -> None:
        for event in (self._stopped, self._wake, self._rewatch):
            event.set()
        self._worker.stop()
        # The native watcher aborts the process if it is still running when Python exits.
        if self._threads[1].is_alive():
            self._threads[1].join()

    def _keep_up(self) -> None:
        self._detector.glimpse()
        self._threads[1].start()
        self._worker.start()
        while not self._stopped.is_set():
            self._wake.clear()
            self._detector.look()
            if self._last and self._worker.past is not self._past_sent:
                self._send(self._last)
            self._wake.wait(_SOON_SECONDS if self._detector.owes_scan else POLL_SECONDS)

    def _send(self, snapshot: Snapshot) -> None:
        self._last = snapshot
        past = self._past_sent = self._worker.past
        if not self._stopped.is_set():
            self._on_snapshot(past.added_to(snapshot) if past else snapshot)

    def _listen(self) -> None:
        while self._rewatch.wait() and not self._stopped.is_set():
            self._rewatch.clear()
            # With no watches to be had, polling carries on alone.
            with suppress(OSError, RuntimeError):
                for paths in self._changes():
                    self._detector.hear(paths)

    def _changes(self) -> Iterator[set[str]]:
        from watchfiles import watch

        if not self._stopped.is_set():
            for changes in watch(
                *self._detector.folders,
                watch_filter=None,
                debounce=100,
                step=_STEP_MILLISECONDS,
                recursive=False,
                stop_event=self._rewatch,
            ):
                yield {path for _, path in changes}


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
