"""Raising alarms while the workbench is open, and handing them to the person's notify command."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock, Timer

from featledger.config.loader import read_preferences
from featledger.model.alarms import SENT_BY_DRIVER, Alarm, alarms_between, can_stall, stall_alarm
from featledger.model.errors import ConfigError
from featledger.model.secrets import mask
from featledger.model.snapshot import Snapshot
from featledger.model.text import shorten
from featledger.project import Project

NOTIFY_SECONDS = 10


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
        if problem := notify(self._project.root, alarm, at):
            self._on_problem(problem)


def notify(root: Path, alarm: Alarm, at: float) -> str | None:
    """Runs the person's command, if they have one. Says why it failed, if it did."""
    said = {name: mask(value) if isinstance(value, str) else value for name, value in asdict(alarm).items()}
    event = said | {"time": at, "project": str(root)}
    try:
        command = read_preferences().notify
        problem = command and _deliver(command, json.dumps(event) + "\n")
    except (ConfigError, OSError) as error:
        problem = str(error)
    return f"The notify command failed: {shorten(mask(problem), 200)}" if problem else None


def _deliver(command: str, event: str) -> str | None:
    """Run the command at home, where no project can plant a program. Says why it failed, if it did."""
    with TemporaryFile() as said:
        process = subprocess.Popen(
            ["bash", "-c", command],
            cwd=Path.home(),
            stdin=subprocess.PIPE,
            stdout=said,
            stderr=said,
            start_new_session=True,
        )
        try:
            process.communicate(event.encode(), NOTIFY_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return f"it took over {NOTIFY_SECONDS} s"
        said.seek(0)
        return (
            f"exit {process.returncode} {said.read(400).decode(errors='replace')}"
            if process.returncode
            else None
        )
