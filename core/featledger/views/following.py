"""Following a project without running anything: its snapshots, its alarms, and the output of its check."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event, Lock, Thread

from featledger.model.alarms import Alarm
from featledger.model.snapshot import Snapshot
from featledger.process.ansi import screen_lines, whole_characters
from featledger.views.project_row import ProjectRow
from featledger.watch.alarms import Alarms
from featledger.watch.file_probe import signature_at
from featledger.watch.watcher import ProjectFolder, Watcher

_OUTPUT_SECONDS = 0.2
_OUTPUT_BYTES = 32 * 1024


class Follower:
    """Keeps `row` and `output` current, and calls `changed` on any thread. It has no auto-verify.

    The output comes from the run's log, so it shows whichever process runs the check.
    """

    def __init__(
        self, folder: ProjectFolder, changed: Callable[[], object], failed: Callable[[str], object]
    ) -> None:
        self.folder = folder
        self.row = ProjectRow(folder, problem=folder.problem)
        self.output: Sequence[str] = ()  # the end of the latest run's log, masked
        self.answered = Event()  # the project was read whole, or cannot be
        self._changed, self._failed = changed, failed
        self._watcher = Watcher([folder], self._loaded, self._unreadable, folder)
        self._alarms: Alarms | None = None
        self._log_seen: object = None
        self._lock, self._stopped = Lock(), Event()

    def start(self) -> None:
        self._watcher.start()
        Thread(target=self._follow_output, name="output", daemon=True).start()

    def refresh(self) -> None:
        self._watcher.refresh()

    def close(self) -> None:
        self._stopped.set()
        self._watcher.stop()
        if self._alarms:
            self._alarms.close()

    def _loaded(self, folder: ProjectFolder, snapshot: Snapshot) -> None:
        with self._lock:
            self.row = self.row.with_snapshot(snapshot)
            self._read_output()
        if self._alarms is None and folder.project and not self._stopped.is_set():
            self._alarms = Alarms(folder.project, self._alarmed, self._failed)
        if self._alarms:
            self._alarms.consider(snapshot)
        self._changed()
        if snapshot.notes_read:
            self.answered.set()

    def _unreadable(self, folder: ProjectFolder, problem: str) -> None:
        with self._lock:
            self.row = ProjectRow(folder, self.row.snapshot, problem)
        self._changed()
        self.answered.set()

    def _alarmed(self, alarms: Sequence[Alarm]) -> None:
        with self._lock:
            for alarm in alarms:
                self.row = self.row.with_alarm(alarm)
        self._changed()

    def _follow_output(self) -> None:
        while not self._stopped.wait(_OUTPUT_SECONDS):
            with self._lock:
                has_grown = self._read_output()
            if has_grown:
                self._changed()

    def _read_output(self) -> bool:
        run = self.row.snapshot.latest_run if self.row.snapshot else None
        last, self._log_seen = self._log_seen, run and (run.log, signature_at(run.log))
        if last != self._log_seen:
            self.output = _last_lines(run.log) if run else ()
        return last != self._log_seen


def _last_lines(log: Path) -> list[str]:
    try:
        with open(os.open(log, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            start = file.seek(max(0, os.fstat(file.fileno()).st_size - _OUTPUT_BYTES))
            data = file.read(_OUTPUT_BYTES)
    except OSError:
        return []
    # A secret that has lost its start would not be recognised.
    return screen_lines(whole_characters(data.partition(b"\n")[2]) if start else data)
