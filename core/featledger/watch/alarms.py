"""Raising alarms while a workbench or `serve` is open."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Lock, Timer

from featledger.model.alarms import SENT_BY_DRIVER, Alarm, alarms_between, can_stall, stall_alarm
from featledger.model.snapshot import Snapshot
from featledger.project import Project
from featledger.store.sent_alarms import claim_alarm
from featledger.watch.notifications import notify

_APART_SECONDS = 60.0  # at most, between two watchers' sight of one change


class Alarms:
    """Raises the alarms between one snapshot and the next, and on a stall. It calls back on any thread."""

    def __init__(
        self,
        project: Project,
        on_alarms: Callable[[Sequence[Alarm]], object],
        on_problem: Callable[[str], object],
    ) -> None:
        self._project = project
        self._on_alarms, self._on_problem = on_alarms, on_problem
        self._opened = time.time()
        self._last: Snapshot | None = None
        self._timer: Timer | None = None
        self._quiet_since: float | None = None  # that the timer was set for
        self._notifier = ThreadPoolExecutor(1, "notify")
        self._lock = Lock()
        self._closed = False
        self._name = os.urandom(8).hex()  # tells this watcher from others of the same project

    def consider(self, snapshot: Snapshot) -> None:
        last, self._last = self._last, snapshot
        if last and not last.notes_read:
            # The backlog and the jobs were there before we read them, but a change to the list is news.
            last = replace(last, backlog=snapshot.backlog, jobs=snapshot.jobs)
        if last and (alarms := alarms_between(last, snapshot)):
            self._raise(alarms)
        stalls = snapshot.notes_read and snapshot.config.stall and can_stall(snapshot, self._opened)
        self._wait_for_stall(snapshot, max(snapshot.last_activity or 0, self._opened) if stalls else None)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._timer:
                self._timer.cancel()
        self._notifier.shutdown(cancel_futures=True)

    def _wait_for_stall(self, snapshot: Snapshot, quiet_since: float | None) -> None:
        """Set the timer for the stall alarm, once for each quiet spell."""
        with self._lock:
            if self._closed or quiet_since == self._quiet_since:
                return
            self._quiet_since = quiet_since
            if self._timer:
                self._timer.cancel()
            if quiet_since is not None:
                limit = snapshot.config.stall
                wait = min(quiet_since - time.time(), 0) + limit
                self._timer = Timer(wait, self._raise, ([stall_alarm(snapshot, limit)],))
                self._timer.start()

    def _raise(self, alarms: Sequence[Alarm]) -> None:
        with self._lock:
            if self._closed:
                return
            for alarm in () if self._project.read_only else alarms:
                if alarm.kind not in SENT_BY_DRIVER:
                    self._notifier.submit(self._notify, alarm, time.time())
        self._on_alarms(alarms)

    def _notify(self, alarm: Alarm, at: float) -> None:
        project = self._project
        subject = (str(project.ledger), alarm.kind, alarm.key or alarm.question or alarm.message)
        # Each watcher counts a stall from its own start.
        stall = self._last.config.stall if self._last and alarm.kind == "stall" else 0
        is_ours = claim_alarm(project.store.folder, subject, self._name, max(_APART_SECONDS, stall))
        if is_ours and (problem := notify(project.root, alarm, at)):
            self._on_problem(problem)
