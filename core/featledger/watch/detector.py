"""Detecting changes to one project, and making a new snapshot after each. The watcher brings the threads."""

import heapq
import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from threading import Event, Lock
from types import MappingProxyType

from featledger.git.environment import Environment
from featledger.git.head_probe import HeadProbe
from featledger.model.activity import Activity, with_quiet_workers
from featledger.model.config import CONFIG_NAME, Config
from featledger.model.errors import FeatledgerError, StoreError
from featledger.model.jobs import Insight, Job, current_job, open_jobs
from featledger.model.notes import Backlog, Journal
from featledger.model.pacing import urgently
from featledger.model.snapshot import Snapshot
from featledger.notes.find import find_backlog, find_journal, note_folders
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.parts import ActivityPart, HistoryPart, NotesPart, assemble
from featledger.store.activity import SHOWN, activity_path, read_activity
from featledger.store.crash_log import explain
from featledger.store.job_locks import is_alive
from featledger.store.jobs import feed_file, read_insights, read_jobs
from featledger.watch.file_probe import modified_at, signature_at

_SCAN_SECONDS = 2.0
_SCAN_SHARE = 0.001  # of one core, however large the tree
_MAX_CODE_FOLDERS = 500  # deeper ones are left to the scan, to spare the system's watches
_CHECKOUT_SECONDS = 0.5


class ChangeDetector:
    """Sends a snapshot after each change. An unreadable ledger re-sends the last with `problem` set."""

    def __init__(
        self, project: Project, on_snapshot: Callable[[Snapshot], None], on_problem: Callable[[str], object]
    ) -> None:
        self.project = project
        self._on_snapshot, self._on_problem = on_snapshot, on_problem
        self.core: Snapshot | None = None  # the last good reading
        self.version: object = None  # changes when the history may have
        self.folders: frozenset[Path] = frozenset()  # to watch for file events
        self.refresh_due, self.scan_due = Event(), Event()
        self._notes, self._code, self._activity = _Notes(project), _Code(project), _Activity(project)
        self._history: HistoryPart | None = None
        self._problem: str | None = None
        self._seen: object = None
        self._last_edit = 0.0
        self._holders: set[int] = set()  # the jobs whose leases `core` shows
        self._lock = Lock()  # a project changes threads as it comes on screen

    @cached_property
    def _head(self) -> HeadProbe:
        return HeadProbe(self.project.repository)

    def poll(self, history: HistoryPart | None, among: int) -> None:
        """Send a snapshot if anything has changed. `among` projects share the time allowed for code scans."""
        project, core = self.project, self.core
        with self._lock:
            if self._code.scan(core.config if core else Config(), self.scan_due, _SCAN_SHARE / among):
                self._list_folders()
            files = (project.ledger, project.root / CONFIG_NAME, project.store.stamp)
            seen = [*map(signature_at, files), self._head.read(), self._notes.reread(), self._code.signature]
            # A run in another process may be killed without touching anything.
            running = core and core.latest_run and core.latest_run.running
            parts_changed = self._activity.reread() or history is not self._history
            self._history = history
            if self._shows_dead_leases():
                self.refresh_due.set()
            if seen != self._seen or self.refresh_due.is_set() or (running and self._code.just_scanned):
                self.refresh_due.clear()
                self._seen = seen
                self._wait_for_checkout()
                with urgently():
                    self.read_core()
            elif parts_changed:
                # A busy agent logs several lines a second, and none of them changes the core.
                self._send()

    def _shows_dead_leases(self) -> bool:
        """A job that is killed gives its leases up without touching anything."""
        return not self._problem and not all(is_alive(self.project.store, job) for job in self._holders)

    def _wait_for_checkout(self) -> None:
        repository, deadline = self.project.repository, time.monotonic() + _CHECKOUT_SECONDS
        while repository and repository.busy and time.monotonic() < deadline:
            time.sleep(0.03)

    def read_core(self) -> None:
        """Read the ledger and send a snapshot. Before the first `poll`, it makes a quick first screen."""
        stamp = signature_at(self.project.store.stamp)
        try:
            self.core, self._problem = take_snapshot(self.project), None
        except Exception as error:
            # Whatever went wrong, a dead watcher behind a live screen would be worse.
            self._problem = explain(error)
            if self.core is None:
                self._on_problem(self._problem)
                return
        self._holders = {each.holder.job for each in self.core.entries if each.holder}
        run = self.core.latest_run
        times = [modified_at(path) for path in (self.project.ledger, *self._notes.found) if path]
        # Asked after the snapshot, so that it is never older than the commit shown.
        committed = self._head.moved_at() if self._seen else 0.0
        self._last_edit = max(*times, self._code.modified, committed, run.started + run.seconds if run else 0)
        self._send()
        # The ledger's signature stands in for the stamp where the store cannot be written.
        self.version = (self.core.head, stamp, self.core.store_problem and signature_at(self.project.ledger))

    def _send(self) -> None:
        if self.core:
            notes = NotesPart(self._notes.backlog, self._notes.journal) if self._seen else None
            activity = self._activity.part(self._last_edit, self._code.changed, self._code.has_tests)
            self._on_snapshot(assemble(self.core, notes, self._history, activity, self._problem))

    def _list_folders(self) -> None:
        project = self.project
        own = (
            project.ledger.resolve().parent,
            project.store.folder,
            *(Path(path).parent for path in self._activity.feed_paths.values()),
            *note_folders(project.root, project.ledger),
            # HEAD's log grows with every commit.
            *([project.repository.git_dir / "logs"] if project.repository else []),
        )
        self.folders = frozenset(
            folder for folder in (project.root, *own, *self._code.folders) if folder.is_dir()
        )

    def notice(self, changed: set[str]) -> bool:
        """Take in file events, and say whether they call for a poll."""
        paths, store = {path for path in changed if Path(path).parent in self.folders}, self.project.store
        if any(not path.startswith(str(store.folder)) for path in paths):
            self.scan_due.set()
            return True
        # Merely reading the store touches its folder, so only the stamp and the agents' logs count there.
        logs = (*self._activity.log_paths, *self._activity.feed_paths.values())
        return bool(paths & {str(store.stamp), *logs})


class _Reader:
    """Reads some files of a project again only when they change."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._signatures: dict[str, object] = {}

    def _changed(self, name: str, *paths: Path | str | None, also: object = None) -> bool:
        before = self._signatures.get(name)
        self._signatures[name] = [also, *(path and (path, signature_at(path)) for path in paths)]
        return self._signatures[name] != before


class _Notes(_Reader):
    """The backlog and the journal."""

    found: tuple[Path | None, Path | None] = (None, None)
    backlog, journal = Backlog(), Journal()

    @cached_property
    def _folders(self) -> list[str]:
        return list(map(str, note_folders(self._project.root, self._project.ledger)))

    def reread(self) -> object:
        """Read what has changed, and return a value that changes with it."""
        from featledger.notes.backlog.reader import read_backlog
        from featledger.notes.journal.reader import read_journal  # late: the first rows need neither

        root, ledger = self._project.root, self._project.ledger
        if self._changed("folders", *self._folders):
            self.found = find_backlog(root, ledger), find_journal(root, ledger)
        backlog, journal = self.found
        if self._changed("backlog", backlog):
            self.backlog = read_backlog(backlog)
        if self._changed("journal", journal):
            self.journal = read_journal(journal)
        return self._signatures["backlog"], self._signatures["journal"]


class _Activity(_Reader):
    """The agents' log, the jobs, their feeds and the proposed insights."""

    _log: tuple[Activity, ...] = ()
    _jobs: tuple[Job, ...] = ()
    _feeds: Mapping[int, tuple[Activity, ...]] = MappingProxyType({})
    _insights: tuple[Insight, ...] = ()

    @property
    def feed_paths(self) -> dict[int, str]:
        """Of the open jobs, or else of the newest, by number."""
        jobs = open_jobs(self._jobs) or self._jobs[:1]
        return {job.number: feed_file(self._project.store, job.number) for job in jobs}

    @property
    def log_paths(self) -> dict[str, int]:
        """The hooks' logs of this tree and of the workers' trees, each with its worker's number."""
        job, folder = current_job(self._jobs), self._project.store.folder
        lanes = {activity_path(folder, lane.root): lane.number for lane in job.lanes} if job else {}
        return lanes | {self._project.activity_log: 0}

    def reread(self) -> bool:
        """Read what has changed, and say whether anything did."""
        before, store = self.part(), self._project.store
        # A killed driver touches nothing: only its lock tells.
        alive = [is_alive(store, job.number) for job in self._jobs if not job.state.has_ended]
        if self._changed("jobs", store.stamp, also=alive):
            self._read_store()
        if self._changed("log", *self.log_paths):
            self._log = self._read_logs()
        self._feeds = {number: self._read_feed(number, path) for number, path in self.feed_paths.items()}
        return self.part() != before

    def _read_logs(self) -> tuple[Activity, ...]:
        logs = [
            [replace(each, worker=worker) if worker else each for each in read_activity(path)]
            for path, worker in self.log_paths.items()
        ]
        return tuple(islice(heapq.merge(*logs, key=lambda each: -each.time), SHOWN))

    def _read_feed(self, number: int, path: str) -> tuple[Activity, ...]:
        before = self._feeds.get(number)
        if not self._changed(f"feed {number}", path) and before is not None:
            return before
        return with_quiet_workers(read_activity(path), before or ())

    def part(
        self, last_edit: float = 0.0, code_changed: float = 0.0, has_tests: bool = False
    ) -> ActivityPart:
        feeds, job = self._feeds, current_job(self._jobs)
        latest = max([last_edit, *(lines[0].time for lines in (self._log, *feeds.values()) if lines)])
        feed = feeds.get(job.number, ()) if job else ()
        return ActivityPart(
            self._log, self._jobs, feed, self._insights, latest or None, code_changed, has_tests, feeds
        )

    def _read_store(self) -> None:
        store = self._project.store
        if not os.path.exists(store.path):
            self._jobs, self._insights = (), ()
            return
        # The snapshot itself says what is wrong with the store.
        with suppress(StoreError):
            self._jobs = read_jobs(store, self._project.root)
            with store.reading() as db:
                self._insights = read_insights(db, "proposed")


class _Code:
    """Notices edits to the code and its environment, scanning no more often than its size allows."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._ended = self._cost = 0.0
        self.signature = 0
        self.modified = self.changed = 0.0
        self.folders: list[Path] = []
        self.just_scanned = self.has_tests = False

    def scan(self, config: Config, due: Event, share: float) -> bool:
        began = time.monotonic()
        rest = self._cost * 10 if due.is_set() else max(_SCAN_SECONDS, self._cost / share)
        self.just_scanned = not self._ended or began - self._ended >= rest
        if self.just_scanned:
            due.clear()
            with suppress(FeatledgerError):
                self._take_in(*self._project.code_and_environment(config))
            self._ended = time.monotonic()
            self._cost = self._ended - began
        return self.just_scanned

    def _take_in(self, files: dict[str, os.stat_result], environment: Environment) -> None:
        marks = ((name, each.st_size, each.st_ctime_ns) for name, each in (files | environment.files).items())
        current = hash(frozenset((*marks, *environment.names)))
        if current != self.signature:
            self.signature, self.changed = current, time.monotonic()
            self.has_tests = _has_tests(files)
            self.modified = max((status.st_mtime for status in files.values()), default=0.0)
            folders = sorted(
                {os.path.dirname(name) for name in files}, key=lambda name: (name.count("/"), name)
            )
            watched = (*folders[:_MAX_CODE_FOLDERS], *environment.folders)
            self.folders = [self._project.root / name for name in watched]


def _has_tests(names: Iterable[str]) -> bool:
    from featledger.testsuites.file_kinds import holds_cases  # late: the first rows do without it

    # Rust's tests are inside its code, and those of Jest and Mocha may be known by their folder alone.
    return any(
        holds_cases(name) or name == "Cargo.toml" or name.startswith("test/") or "__tests__/" in name
        for name in names
    )
