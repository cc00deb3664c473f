"""Keeping the snapshots of one or more projects current.

File events make it quick. Polling makes it sure: a watch dies with its folder, and some systems have none.
"""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event, Thread

from featledger.model.errors import FeatledgerError, LedgerNotFound, SeveralLedgers
from featledger.model.pacing import in_background
from featledger.model.snapshot import Snapshot
from featledger.project import Project, open_project
from featledger.snapshot.parts import HistoryPart
from featledger.store.crash_log import explain
from featledger.watch.detector import ChangeDetector

_POLL_SECONDS = 1.0
_SOON_SECONDS = 0.2  # while a scan of the project on screen is due
_SETTLE_SECONDS = 0.25  # changes come in bursts
_DRAWING_SECONDS = 0.15  # the longest rest after a reading; a short reading gets a short one
_REOPEN_SECONDS = 30  # looking for a ledger starts git, so it is rare unless the folder changes
# In milliseconds. The native watcher wakes at every step, and reports a write within two.
_QUICK, _CALM = (35, 100), (200, 400)


@dataclass(eq=False)
class ProjectFolder:
    """A folder, with its project or the reason why it has none."""

    path: Path  # as it was named
    read_only: bool = False
    name: str = ""
    project: Project | None = None
    problem: str | None = None

    def open(self) -> None:
        try:
            self.project, self.problem = open_project(self.path, read_only=self.read_only), None
        except SeveralLedgers:
            self.problem = "No ledger here, but several projects below. Name each of them."
        except LedgerNotFound:
            self.problem = "No ledger. Open this folder alone to start one."
        except (FeatledgerError, OSError) as error:
            self.problem = str(error)

    @property
    def root(self) -> Path:
        return self.project.root if self.project else self.path.resolve()


class Watcher:
    """Calls back, on its own threads, with each new snapshot of each folder.

    The folder on screen has a thread to itself, quicker file events, and its history replayed.
    """

    def __init__(
        self,
        folders: Sequence[ProjectFolder],
        on_snapshot: Callable[[ProjectFolder, Snapshot], object],
        on_problem: Callable[[ProjectFolder, str], object],
        on_screen: ProjectFolder | None = None,
    ) -> None:
        self._folders, self._on_screen = folders, on_screen
        self._on_snapshot, self._on_problem = on_snapshot, on_problem
        self._detectors: dict[ProjectFolder, ChangeDetector] = {}
        self._tried: dict[ProjectFolder, object] = {}
        self._history: dict[ProjectFolder, HistoryPart] = {}  # of the folder on screen alone
        self._replayed: object = None
        self._wake = {True: Event(), False: Event()}  # the polling threads, by whether theirs is on screen
        self._rewatch, self._replay_due, self._stopped = Event(), Event(), Event()
        self._listener = Thread(target=self._listen, name="watcher", daemon=True)

    @classmethod
    def of_project(
        cls, project: Project, on_snapshot: Callable[[Snapshot], object], on_problem: Callable[[str], object]
    ) -> "Watcher":
        """A watcher of one project, which is on screen."""
        folder = ProjectFolder(project.root, project=project)
        return cls([folder], lambda _, new: on_snapshot(new), lambda _, why: on_problem(why), folder)

    def start(self) -> None:
        self._listener.start()
        for work in (partial(self._keep_polling, True), partial(self._keep_polling, False), self._replay):
            Thread(target=work, name="watcher", daemon=True).start()

    def show(self, folder: ProjectFolder | None) -> None:
        """Say which folder is on screen now, if any."""
        self._on_screen, self._history, self._replayed = folder, {}, None
        for event in (*self._wake.values(), self._rewatch):
            event.set()

    def refresh(self, folder: ProjectFolder | None = None) -> None:
        """Send a new snapshot of this folder, or of the one on screen, even if nothing seems changed."""
        if (folder := folder or self._on_screen) and (detector := self._detectors.get(folder)):
            detector.refresh_due.set()
            self._wake[folder is self._on_screen].set()

    def stop(self) -> None:
        for event in (self._stopped, *self._wake.values(), self._rewatch, self._replay_due):
            event.set()
        # The native watcher aborts the process if it is still running when Python exits.
        if self._listener.is_alive():
            self._listener.join()

    def _keep_polling(self, on_screen: bool) -> None:
        while not self._stopped.is_set():
            folders = [each for each in self._folders if (each is self._on_screen) == on_screen]
            watched, pause, began = self._watched(), _POLL_SECONDS, time.thread_time()
            for folder in folders:
                try:
                    if not self._stopped.is_set() and self._poll(folder, on_screen):
                        pause = _SOON_SECONDS
                except Exception as error:  # One project's trouble must not freeze the others.
                    self._on_problem(folder, explain(error))
            if self._watched() != watched:
                self._rewatch.set()
            # Saving an outside edit calls for another reading, which would keep the first off the screen.
            self._stopped.wait(min(time.thread_time() - began, _DRAWING_SECONDS))
            self._wake[on_screen].wait(pause if folders else None)
            self._wake[on_screen].clear()

    def _poll(self, folder: ProjectFolder, on_screen: bool) -> bool:
        """Look for changes in a folder, and say whether to look again soon."""
        if (detector := self._detectors.get(folder) or self._open(folder, on_screen)) is None:
            return False
        detector.poll(self._history.get(folder), among=1 if on_screen else len(self._folders))
        if on_screen and (folder, detector.version) != self._replayed:
            self._replayed = (folder, detector.version)
            self._replay_due.set()
        return on_screen and detector.scan_due.is_set()

    def _open(self, folder: ProjectFolder, on_screen: bool) -> ChangeDetector | None:
        if folder.project is None:
            changed = os.path.isdir(folder.path) and folder.path.stat().st_mtime_ns
            if (occasion := (changed, time.monotonic() // _REOPEN_SECONDS)) != self._tried.get(folder):
                self._tried[folder] = occasion
                folder.open()
                if folder.problem:
                    self._on_problem(folder, folder.problem)
        if folder.project is None:
            return None
        new = ChangeDetector(folder.project, partial(self._send, folder), partial(self._on_problem, folder))
        detector = self._detectors.setdefault(folder, new)
        if on_screen and detector is new:
            detector.read_core()
        return detector

    def _send(self, folder: ProjectFolder, snapshot: Snapshot) -> None:
        if not self._stopped.is_set():
            self._on_snapshot(folder, snapshot)

    def _watched(self) -> list[frozenset[Path]]:
        return [each.folders for each in self._detectors.copy().values()]

    def _listen(self) -> None:
        while self._rewatch.wait():
            self._rewatch.clear()
            if self._stopped.is_set():
                return
            # With no watches to be had, polling carries on alone.
            with suppress(OSError, RuntimeError):
                self._pass_on_file_events()

    def _pass_on_file_events(self) -> None:
        from watchfiles import watch

        step, debounce = _QUICK if self._on_screen else _CALM
        batches = watch(
            *{path for paths in self._watched() for path in paths if path.is_dir()},
            watch_filter=None,
            debounce=debounce,
            step=step,
            recursive=False,
            stop_event=self._rewatch,
            rust_timeout=round(_POLL_SECONDS * 1000),
            yield_on_timeout=True,
        )
        for count, changes in enumerate(batches):
            paths = {path for _, path in changes}
            for folder, detector in self._detectors.copy().items():
                if count == 0:  # an edit may have come before the watches stood
                    detector.scan_due.set()
                if paths and detector.notice(paths):
                    self._wake[folder is self._on_screen].set()

    def _replay(self) -> None:
        while self._replay_due.wait() and not self._stopped.wait(_SETTLE_SECONDS):
            self._replay_due.clear()
            # `show` starts a new dict, so a replay that ends after it is dropped.
            parts, folder = self._history, self._on_screen
            if folder and (detector := self._detectors.get(folder)) and detector.core:
                part = _read_history(detector.project, detector.core, parts.get(folder))
                if part != parts.get(folder):
                    parts[folder] = part
                    self._wake[True].set()


def _read_history(project: Project, core: Snapshot, earlier: HistoryPart | None) -> HistoryPart:
    from featledger.model.timeline import Timeline
    from featledger.snapshot.full import read_history

    try:
        with in_background():
            return read_history(project, core, earlier)
    except Exception as error:
        # The list must stay live whatever its history holds.
        return HistoryPart(core.head.branch, Timeline(problem=explain(error)), ())
