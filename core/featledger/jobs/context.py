"""What every step of a job is given: its record, its feed, the work in hand, and a way to wait."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any

from featledger.config.loader import read_config
from featledger.jobs import commits, limits
from featledger.jobs.progress import Progress, Task, TaskKind, UsageLimit
from featledger.jobs.task import new_task
from featledger.model.activity import Kind
from featledger.model.alarms import job_alarm
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.jobs import Job, JobState, Phase
from featledger.model.secrets import mask
from featledger.model.snapshot import Snapshot
from featledger.model.text import shorten
from featledger.notes.find import find_backlog
from featledger.process.cancel import CancelToken
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.store.activity import add_activity
from featledger.store.database import Connection
from featledger.store.folders import make_folder
from featledger.store.jobs import Requests, feed_file, load_job, read_requests, save_job, wake_file
from featledger.watch.file_probe import signature_at
from featledger.watch.notifications import notify

POLL_SECONDS = 0.5
_TREE_SECONDS = 2.0


class Halt(Exception):
    """Ends the job, for the reason given. Unfinished work is set aside.

    The reason is committed, so it is in our own words. What another program said goes in `quote`.
    """

    def __init__(self, reason: str, quote: str = "") -> None:
        super().__init__(f"{reason.rstrip('.')}: {shorten(mask(quote), 400)}" if quote else reason)
        self.reason = reason


class Interrupted(Exception):
    """A signal came. All stays as it is, for the next driver."""


def require_accepted_config(snapshot: Snapshot) -> None:
    if not snapshot.config_accepted:
        raise Halt(f"{CONFIG_NAME} has edits that no person has accepted, so no pass would count.")


class JobContext:
    def __init__(self, project: Project, job: Job, progress: Progress, signal: Event, home: Project) -> None:
        self.project = project  # in the tree that the job works in
        self.home = home  # in the person's
        self.worker = 0  # the coordinator
        self.shunned: set[str] = set()  # the keys of items that this process takes no more
        self.job = job
        self.progress = progress  # every `save` saves it
        # A step sets this as its last act, if nothing has run since it took the snapshot. A wait drops it.
        self.passed_on: Snapshot | None = None
        self.signal = signal
        self._wake_seen: str | None = None
        self.cancel: Event = CancelToken(signal, self._beat, POLL_SECONDS)  # a signal, or a person's stop

    @property
    def task(self) -> Task | None:
        return self.progress.task

    @property
    def desk(self) -> Project:
        """Where the person sees the job's results, and accepts its plan."""
        return self.home if self.job.setup.delivers else self.project

    @property
    def shares_tree(self) -> bool:
        """Whether a person may edit in the tree, so that what changes while the job rests is theirs."""
        return not self.job.setup.delivers and self.job.phase is not Phase.LAND

    @property
    def poll_seconds(self) -> float:
        return POLL_SECONDS

    def whole(self) -> Job:
        """The job with the turns of all its workers, which is what the limits are about."""
        if self.job.phase is not Phase.LAND:
            return self.job
        with self.project.store.reading() as db:
            return load_job(db, self.job.number)

    def limit_reached(self, phase: Phase) -> str | None:
        return limits.reached(self.whole(), phase)

    def usage_limit(self) -> UsageLimit | None:
        return self.progress.limited

    def starting_turn(self) -> AbstractContextManager[None]:
        """Held from the look at the limits until the turn is on the record."""
        return nullcontext()

    def file(self, suffix: str) -> Path:
        """The path of one of the job's own files, in the store."""
        return self.project.store.folder / "jobs" / f"{self.job.number}.{suffix}"

    def save(self, also: Callable[[Connection], None] | None = None, **changes: Any) -> None:
        """Changes fields of the job, and saves it along with `progress`. `also` shares the transaction."""
        old, now = self.job, time.time()
        job = replace(old, **changes)
        job = replace(job, reason=mask(job.reason))
        if (job.state, job.phase) != (old.state, old.phase):
            worked = now - old.since if old.state is JobState.RUNNING else 0
            job = replace(job, since=now, seconds=job.seconds + worked)
        with self.project.store.writing() as db:
            self.write(db, job)
            if also:
                also(db)
        self.job = job
        self._touch()
        alarm = None if self.worker else job_alarm(old, job)
        if alarm and (problem := notify(Path(job.home), alarm, time.time())):
            self.say("error", problem)

    def write(self, db: Connection, job: Job) -> None:
        save_job(db, job, self.progress.model_dump())

    def say(self, kind: Kind, text: str, source: str = "job") -> None:
        about = self.progress.order or self.job.in_hand
        feed = feed_file(self.project.store, self.job.number)
        add_activity(feed, source, kind, text, about.id if about else None, self.worker)

    def snapshot(self, known: Snapshot | None = None) -> Snapshot:
        """Takes a snapshot, unless a current one is `known`. Its VCR goes into the next save."""
        snapshot, self.passed_on = known or take_snapshot(self.project), None
        vcr = snapshot.vcr
        self.job = replace(
            self.job, proven=vcr.proven, activated=vcr.activated, not_rechecked=vcr.not_rechecked
        )
        return snapshot

    def begin(self, kind: TaskKind, snapshot: Snapshot) -> Task:
        """Takes new work in hand. It goes into the next save."""
        task = self.progress.task = new_task(self.project, self.job, kind, snapshot)
        return task

    def conclude(self, outcome: str) -> None:
        """Says what came of the last turn. It goes into the next save."""
        if turns := self.job.turns:
            last = replace(turns[-1], outcome=shorten(mask(outcome), 200))
            self.job = replace(self.job, turns=(*turns[:-1], last))

    def send_back(self, comments: str | Sequence[str]) -> Phase:
        """Gives these comments, about the item in hand or about none, to the next coding turn."""
        task = self.task or self.begin("comments", self.snapshot())
        task.comments = [comments] if isinstance(comments, str) else list(comments)
        task.failure, task.verdict = "", shorten(mask(f"sent back: {'; '.join(task.comments)}"), 200)
        return Phase.CODE

    def requests(self) -> Requests:
        with self.project.store.reading() as db:
            asked = read_requests(db, self.job.number)
        return Requests(notes=asked.notes) if self.progress.ending else asked

    def raise_if_stopped(self) -> Requests:
        """Raises if a signal or a stop has come. Otherwise gives what a person has asked for."""
        if self.signal.is_set():
            raise Interrupted
        if self._has_lost_store() and not self.progress.ending:
            raise Halt("Its store was deleted, and with it the record of what a person accepted.")
        if (asked := self.requests()).stop:
            raise Halt("A person stopped it.")
        return asked

    def checkpoint(self) -> None:
        """Between steps: acts on a signal, a stop and a pause, and a person's changes made meanwhile."""
        while (pause := self.raise_if_stopped().pause) or self.progress.left is not None:
            self.passed_on = None
            if pause:
                self._wait(JobState.PAUSED, "A person paused it.", lambda: not self.requests().pause)
            elif trouble := self.tree_trouble():
                reason = f"{trouble} The job then goes on by itself."
                self._wait(JobState.PARKED, reason, lambda: not self.tree_trouble(), every=_TREE_SECONDS)
            else:
                self.progress.left, self.progress.rested = None, True
                self.save(state=JobState.RUNNING, reason="", until=None)

    def park(
        self, reason: str, ready: Callable[[], object], until: float | None = None, every: float = 1.0
    ) -> None:
        """Returns once `ready`, which is asked every so many seconds, says so, or `until` has come."""
        while not self._wait(JobState.PARKED, reason, ready, until, every):
            self.checkpoint()
        self.checkpoint()

    def park_until(self, reason: str, is_settled: Callable[[], bool]) -> None:
        """Parks, and asks `is_settled` only after a write to the ledger, the backlog or the store."""
        project = self.desk
        seen: list[str | None] | None = None

        def ready() -> bool:
            nonlocal seen
            # A `passes` ledger is unblocked in the store alone.
            paths = (project.ledger, find_backlog(project.root, project.ledger), project.store.stamp)
            last, seen = seen, [signature_at(path) for path in paths if path]
            try:
                return last != seen and is_settled()
            except (LedgerError, ConfigError):  # a person is in the middle of an edit
                seen = None
                return False

        self.park(reason, ready)

    def tree_trouble(self) -> str | None:
        """How the tree differs from what the job left when it last rested."""
        if (left := self.progress.left) is None or not self.shares_tree:
            return None
        if self.project.head().branch != self.job.branch:
            return f"The tree is no longer on {self.job.branch or 'a detached HEAD'}. Switch back."
        try:
            self.project.read_ledger()
            read_config(self.project.root)
        except (LedgerError, ConfigError) as error:
            return error.message
        names = [name for name, held in commits.changed_code(self.project).items() if left.get(name) != held]
        if not self.job.setup.in_place:  # the job brings the person's config along by itself
            names = [name for name in names if name != CONFIG_NAME]
        more = f" and {len(names) - 1} more" * (len(names) > 1)
        advice = "Commit, stash or undo that, since a job never commits what is yours."
        return f"Someone changed {shorten(names[0], 80)}{more} meanwhile. {advice}" if names else None

    def _wait(
        self,
        state: JobState,
        reason: str,
        ready: Callable[[], object],
        until: float | None = None,
        every: float = 0.0,
    ) -> bool:
        """Waits in this state until `ready` or `until`. Gives False if a pause came first."""
        began, due = False, 0.0
        # By the wall clock, which goes on while a laptop sleeps.
        while until is None or time.time() < until:
            if time.time() >= due or self._was_woken():
                if ready():
                    break
                due = time.time() + every
            if not began:
                began = True
                if self.progress.left is None:
                    self.progress.left = commits.changed_code(self.project)
                self.save(state=state, reason=reason, until=until)
                when = time.strftime(" It goes on at %a %H:%M.", time.localtime(until)) if until else ""
                self.say("job", reason + when)
            self.signal.wait(min(POLL_SECONDS, every or POLL_SECONDS))
            if self.raise_if_stopped().pause and state is JobState.PARKED:
                return False
        return True

    def _was_woken(self) -> bool:
        """Whether `control.wake` was called since this was last asked."""
        last, self._wake_seen = self._wake_seen, signature_at(wake_file(self.project.store, self.job.number))
        return last != self._wake_seen

    def _beat(self) -> bool:
        """Notes that the driver lives, and says whether to stop. Later changes count as a person's."""
        self._touch()
        return self._has_lost_store() or self.requests().stop

    def _touch(self) -> None:
        make_folder(self.file("alive").parent)
        self.file("alive").touch(0o600)

    def _has_lost_store(self) -> bool:
        """Whether the store was deleted. Without its lock, a rival could start in the same tree."""
        return not self.file("lock").exists()
