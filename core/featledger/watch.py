"""Keeping a snapshot current.

File events make it quick. Polling makes it sure: a watch dies with its folder, and some systems have none.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from threading import Event, Thread

from featledger.model.view import Snapshot
from featledger.snapshot import Project
from featledger.snapshot.lookout import Lookout
from featledger.snapshot.past_worker import PastWorker

POLL_SECONDS = 1.0
_STEP_MILLISECONDS = 35  # the native watcher wakes this often, and reports a write within two steps
_SOON_SECONDS = 0.2  # while a scan is owed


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
        self._lookout = Lookout(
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
        self._lookout.refresh()

    def stop(self) -> None:
        for event in (self._stopped, self._wake, self._rewatch):
            event.set()
        self._worker.stop()
        # The native watcher aborts the process if it is still running when Python exits.
        if self._threads[1].is_alive():
            self._threads[1].join()

    def _keep_up(self) -> None:
        self._lookout.glimpse()
        self._threads[1].start()
        self._worker.start()
        while not self._stopped.is_set():
            self._wake.clear()
            self._lookout.look()
            if self._last and self._worker.past is not self._past_sent:
                self._send(self._last)
            self._wake.wait(_SOON_SECONDS if self._lookout.owes_scan else POLL_SECONDS)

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
                    self._lookout.hear(paths)

    def _changes(self) -> Iterator[set[str]]:
        from watchfiles import watch

        if not self._stopped.is_set():
            for changes in watch(
                *self._lookout.folders,
                watch_filter=None,
                debounce=100,
                step=_STEP_MILLISECONDS,
                recursive=False,
                stop_event=self._rewatch,
            ):
                yield {path for _, path in changes}
