"""Keeping the snapshots of many projects current, with two threads for them all."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event, Thread

from featledger.model.snapshot import Snapshot
from featledger.project import Project
from featledger.store.crash_log import explain
from featledger.watch.detector import ChangeDetector
from featledger.watch.projects import Site
from featledger.watch.watcher import POLL_SECONDS

_STEP_MILLISECONDS = 200
_REOPEN_SECONDS = 30  # looking for a ledger starts git, so it is rare unless the folder changes


class Poller:
    """Calls back on its own thread, as `Watcher` does, with the site first. It replays no history."""

    def __init__(
        self,
        sites: Sequence[Site],
        on_snapshot: Callable[[Site, Snapshot], None],
        on_problem: Callable[[Site, str], None],
    ) -> None:
        self._sites = sites
        self._on_snapshot, self._on_problem = on_snapshot, on_problem
        self._detectors: dict[Site, ChangeDetector] = {}
        self._tried: dict[Site, object] = {}
        self._wake, self._rewatch, self._stopped = Event(), Event(), Event()
        self._polling, self._listening = (
            Thread(target=job, name="poller", daemon=True) for job in (self._keep_up, self._listen)
        )

    def start(self) -> None:
        self._polling.start()

    def refresh(self, site: Site) -> None:
        if detector := self._detectors.get(site):
            detector.refresh()

    def stop(self) -> None:
        for event in (self._stopped, self._wake, self._rewatch):
            event.set()
        # The native watcher aborts the process if it is still running when Python exits.
        if self._listening.is_alive():
            self._listening.join()

    def _keep_up(self) -> None:
        self._look_at_all()
        self._listening.start()
        while not self._stopped.is_set():
            self._wake.wait(POLL_SECONDS)
            self._wake.clear()
            self._look_at_all()

    def _look_at_all(self) -> None:
        for site in self._sites:
            if self._stopped.is_set():
                return
            try:
                self._look_at(site)
            except Exception as error:  # One project's trouble must not freeze the others.
                self._on_problem(site, explain(error))

    def _look_at(self, site: Site) -> None:
        if site.project is None:
            self._reopen(site)
        if site.project:
            (self._detectors.get(site) or self._watch(site, site.project)).look()

    def _reopen(self, site: Site) -> None:
        changed = os.path.isdir(site.folder) and site.folder.stat().st_mtime_ns
        occasion = (changed, time.monotonic() // _REOPEN_SECONDS)
        if occasion != self._tried.get(site):
            self._tried[site] = occasion
            site.open()
            if site.problem:
                self._on_problem(site, site.problem)

    def _watch(self, site: Site, project: Project) -> ChangeDetector:
        detector = ChangeDetector(
            project,
            partial(self._on_snapshot, site),
            partial(self._on_problem, site),
            wake=self._wake,
            rewatch=self._rewatch,
            among=len(self._sites),
        )
        # A new dict, since the other thread may be going through the old one.
        self._detectors = self._detectors | {site: detector}
        return detector

    def _listen(self) -> None:
        while self._rewatch.wait():
            self._rewatch.clear()
            if self._stopped.is_set():
                return
            # With no watches to be had, polling carries on alone.
            with suppress(OSError, RuntimeError):
                self._pass_on_changes(list(self._detectors.values()))

    def _pass_on_changes(self, detectors: Sequence[ChangeDetector]) -> None:
        from watchfiles import watch

        batches = watch(
            *{folder for detector in detectors for folder in detector.folders if folder.is_dir()},
            watch_filter=None,
            debounce=2 * _STEP_MILLISECONDS,
            step=_STEP_MILLISECONDS,
            recursive=False,
            stop_event=self._rewatch,
            rust_timeout=round(POLL_SECONDS * 1000),
            yield_on_timeout=True,
        )
        for count, changes in enumerate(batches):
            for detector in detectors:
                if count == 0:  # an edit may have come before the watches stood
                    detector.stir()
                if changes:
                    detector.hear({path for _, path in changes if Path(path).parent in detector.folders})
