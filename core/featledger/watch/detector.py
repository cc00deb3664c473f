"""Telling what has changed in a project since the last look. Its caller brings the threads."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import Event

from featledger.git.head_probe import HeadProbe
from featledger.model.activity import Activity
from featledger.model.config import CONFIG_NAME, Config
from featledger.model.errors import FeatledgerError
from featledger.model.notes import Backlog, Journal
from featledger.model.pacing import urgently
from featledger.model.snapshot import Snapshot
from featledger.notes.find import find_backlog, find_journal, note_folders
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.store.activity import read_activity
from featledger.store.crash_log import explain
from featledger.watch.file_probe import modified_at, signature_at
from featledger.watch.jobs import JobNews

_SCAN_SECONDS = 2.0
_SCAN_SHARE = 0.001  # of one core, however large the tree
_MAX_CODE_FOLDERS = 500  # deeper ones are left to the scan, to spare the system's watches
_CHECKOUT_SECONDS = 0.5


class ChangeDetector:
    """An unreadable ledger re-sends the last snapshot with `problem` set.

    It sets `wake` when a look is due, and `rewatch` when `folders` has changed. `on_read` follows a full
    reading, with a value that changes when the history may have. `among` lookouts share the scans' time.
    """

    def __init__(
        self,
        project: Project,
        on_snapshot: Callable[[Snapshot], None],
        on_problem: Callable[[str], None],
        *,
        wake: Event,
        rewatch: Event,
        on_read: Callable[[Snapshot, object], None] = lambda snapshot, version: None,
        among: int = 1,
    ) -> None:
        self._project = project
        self._on_snapshot, self._on_problem, self._on_read = on_snapshot, on_problem, on_read
        self._last: Snapshot | None = None
        self._notes = _Notes(project)
        self._code = _Code(project, _SCAN_SHARE / among)
        self._agents = _Agents(project)
        self._jobs = JobNews(project)
        self._seen: object = None
        self._wake, self._rewatch = wake, rewatch
        self._asked, self._stirred = Event(), Event()
        self.folders: frozenset[Path] = frozenset()

    @cached_property
    def _head(self) -> HeadProbe:
        return HeadProbe(self._project.repository)

    @property
    def owes_scan(self) -> bool:
        return self._stirred.is_set()

    def stir(self) -> None:
        """The code may have changed."""
        self._stirred.set()

    def refresh(self) -> None:
        self._asked.set()
        self._wake.set()

    def glimpse(self) -> None:
        """The ledger alone, for a quick first screen."""
        self._publish()

    def look(self) -> None:
        project = self._project
        if self._code.scan(self._last.config if self._last else Config(), self._stirred):
            self._watch_folders()
        files = (project.ledger, project.root / CONFIG_NAME, project.store.stamp)
        seen = (
            [signature_at(path) for path in files],
            self._head.read(),
            self._notes.reread(),
            self._code.signature,
        )
        # A run in another process may be killed without touching anything.
        running = self._last and self._last.latest_run and self._last.latest_run.running
        acted = self._agents.reread() | self._jobs.reread()
        if seen != self._seen or self._asked.is_set() or (running and self._code.just_scanned):
            self._asked.clear()
            self._seen = seen
            self._wait_for_checkout()
            with urgently():
                self._publish()
        elif acted and self._last:
            # A busy agent logs several lines a second, and none of them changes the ledger's reading.
            self._send(self._last)

    def _wait_for_checkout(self) -> None:
        repository, deadline = self._project.repository, time.monotonic() + _CHECKOUT_SECONDS
        while repository and repository.busy and time.monotonic() < deadline:
            time.sleep(0.03)

    def _publish(self) -> None:
        stamp = signature_at(self._project.store.stamp)
        try:
            snapshot = take_snapshot(self._project)
        except Exception as error:
            # Whatever went wrong, a dead watcher behind a live screen would be worse.
            problem = explain(error)
            if self._last is None:
                return self._on_problem(problem)
            snapshot = replace(self._last, problem=problem)
        run = snapshot.latest_run
        times = [modified_at(path) for path in (self._project.ledger, *self._notes.paths)]
        # Asked after the snapshot, so that it is never older than the commit shown.
        committed = self._head.moved_at() if self._seen else 0.0
        active = max(*times, self._code.modified, committed, run.started + run.seconds if run else 0.0)
        snapshot = replace(
            snapshot,
            notes_read=self._seen is not None,
            backlog=self._notes.backlog,
            journal=self._notes.journal,
            last_activity=active or None,
            code_changed=self._code.changed,
        )
        snapshot = self._send(snapshot)
        # The ledger's signature stands in for the stamp where the store cannot be written.
        unsaved = snapshot.store_problem and signature_at(self._project.ledger)
        return self._on_read(snapshot, (snapshot.head, stamp, unsaved))

    def _send(self, snapshot: Snapshot) -> Snapshot:
        self._last = self._jobs.added_to(self._agents.added_to(snapshot))
        self._on_snapshot(self._last)
        return self._last

    def _watch_folders(self) -> None:
        project = self._project
        own = (
            project.ledger.resolve().parent,
            project.store.folder,
            *([Path(self._jobs.feed_path).parent] if self._jobs.feed_path else []),
            *note_folders(project.root, project.ledger),
            # HEAD's log grows with every commit.
            *([project.repository.git_dir / "logs"] if project.repository else []),
        )
        folders = frozenset(folder for folder in (project.root, *own, *self._code.folders) if folder.is_dir())
        if folders != self.folders:
            self.folders = folders
            self._rewatch.set()

    def hear(self, paths: set[str]) -> None:
        # Merely reading the store stirs its folder, so only the stamp and the agents' logs count there.
        store = self._project.store
        outside = {path for path in paths if not path.startswith(str(store.folder))}
        if outside:
            self._stirred.set()
        if outside or paths & {str(store.stamp), self._project.activity_log, self._jobs.feed_path}:
            self._wake.set()


class _Notes:
    """The backlog and the journal, read again only when they change."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._signatures: dict[str, object] = {}
        self._found: tuple[Path | None, Path | None] = (None, None)
        self.backlog, self.journal = Backlog(), Journal()

    @property
    def paths(self) -> list[Path]:
        return [path for path in self._found if path]

    def reread(self) -> object:
        """Returns a value that changes when they do."""
        from featledger.notes.backlog.reader import read_backlog
        from featledger.notes.journal.reader import read_journal  # late: the first rows need neither

        root, ledger = self._project.root, self._project.ledger
        if self._changed("folders", *note_folders(root, ledger)):
            self._found = find_backlog(root, ledger), find_journal(root, ledger)
        backlog, journal = self._found
        if self._changed("backlog", backlog):
            self.backlog = read_backlog(backlog)
        if self._changed("journal", journal):
            self.journal = read_journal(journal)
        return self._signatures["backlog"], self._signatures["journal"]

    def _changed(self, name: str, *paths: Path | None) -> bool:
        before = self._signatures.get(name)
        self._signatures[name] = [path and signature_at(path) for path in paths]
        return self._signatures[name] != before


class _Agents:
    """The activity log, read again only when it changes."""

    def __init__(self, project: Project) -> None:
        self._log = project.activity_log
        self._signature: str | None = None
        self._activity: tuple[Activity, ...] = ()

    def reread(self) -> bool:
        before, self._signature = self._signature, signature_at(self._log)
        if self._signature != before:
            self._activity = read_activity(self._log)
        return self._signature != before

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        if not self._activity:
            return replace(snapshot, activity=())
        latest = max(snapshot.last_activity or 0.0, self._activity[0].time)
        return replace(snapshot, activity=self._activity, last_activity=latest)


class _Code:
    """Notices edits to the code, scanning no more often than its size allows."""

    def __init__(self, project: Project, share: float) -> None:
        self._project, self._share = project, share
        self._ended = self._cost = 0.0
        self.signature = 0
        self.modified = self.changed = 0.0
        self.folders: list[Path] = []
        self.just_scanned = False

    def scan(self, config: Config, stirred: Event) -> bool:
        began = time.monotonic()
        rest = self._cost * 10 if stirred.is_set() else max(_SCAN_SECONDS, self._cost / self._share)
        self.just_scanned = not self._ended or began - self._ended >= rest
        if self.just_scanned:
            stirred.clear()
            with suppress(FeatledgerError):
                self._take_in(self._project.code_files(config))
            self._ended = time.monotonic()
            self._cost = self._ended - began
        return self.just_scanned

    def _take_in(self, files: dict[str, os.stat_result]) -> None:
        current = hash(tuple((name, status.st_size, status.st_ctime_ns) for name, status in files.items()))
        if current != self.signature:
            self.signature, self.changed = current, time.monotonic()
            self.modified = max((status.st_mtime for status in files.values()), default=0.0)
            folders = sorted(
                {os.path.dirname(name) for name in files}, key=lambda name: (name.count("/"), name)
            )
            self.folders = [self._project.root / name for name in folders[:_MAX_CODE_FOLDERS]]
