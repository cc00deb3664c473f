"""What every step of a job is given: its record, its feed, the work in hand, and a way to wait."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any

from featledger.config.loader import read_config
from featledger.jobs import commits
from featledger.jobs.feed import feed_path
from featledger.jobs.interrupts import Halt, Interrupted
from featledger.jobs.task import Task, TaskKind, new_task
from featledger.model.activity import Kind
from featledger.model.alarms import job_alarm
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.jobs import Job, JobState, Phase
from featledger.model.snapshot import Snapshot
from featledger.model.text import shorten
from featledger.process.cancel import CancelToken
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.store.activity import add_activity
from featledger.store.folders import make_folder
from featledger.store.jobs import Progress, Requests, read_requests, save_job
from featledger.watch.alarms import notify

POLL_SECONDS = 0.5
_TREE_SECONDS = 2.0


class JobContext:
    def __init__(self, project: Project, job: Job, progress: Progress, signal: Event) -> None:
        self.project = project  # in the tree that the job works in
        self.job = job
        self.progress = progress  # JSON; every `save` saves it
        self.signal = signal
        self.cancel: Event = CancelToken(signal, self._beat, POLL_SECONDS)  # a signal, or a person's stop

    @property
    def task(self) -> Task | None:
        return self.progress.get("task")

    def file(self, suffix: str) -> Path:
        """One of the job's own, in the store."""
        return self.project.store.folder / "jobs" / f"{self.job.number}.{suffix}"

    def save(self, **changes: Any) -> None:
        """Changes fields of the job, and saves it along with `progress`."""
        old, now = self.job, time.time()
        job = replace(old, **changes)
        if (job.state, job.phase) != (old.state, old.phase):
            worked = now - old.since if old.state is JobState.RUNNING else 0
            job = replace(job, since=now, seconds=job.seconds + worked)
        with self.project.store.writing() as db:
            save_job(db, job, self.progress)
        self.job = job
        self._touch()
        if problem := announce(old, job):
            self.say("error", problem)

    def say(self, kind: Kind, text: str, source: str = "job") -> None:
        held = self.job.in_hand
        add_activity(feed_path(self.project, self.job.number), source, kind, text, held.id if held else None)

    def look(self) -> Snapshot:
        """A snapshot, whose VCR goes into the next save."""
        snapshot = take_snapshot(self.project)
        self.job = replace(self.job, proven=snapshot.vcr.proven, activated=snapshot.vcr.activated)
        return snapshot

    def begin(self, kind: TaskKind, snapshot: Snapshot) -> Task:
        """Takes new work in hand. It goes into the next save."""
        task = self.progress["task"] = new_task(self.project, self.job, kind, snapshot)
        return task

    def conclude(self, outcome: str) -> None:
        """Says what came of the last turn. It goes into the next save."""
        if turns := self.job.turns:
            last = replace(turns[-1], outcome=shorten(outcome, 200))
            self.job = replace(self.job, turns=(*turns[:-1], last))

    def send_back(self, comments: str | Sequence[str]) -> Phase:
        """The next coding turn gets these, about the item in hand or about none."""
        task = self.task or self.begin("comments", self.look())
        task["comments"] = [comments] if isinstance(comments, str) else list(comments)
        task["failure"], task["verdict"] = "", shorten(f"sent back: {'; '.join(task['comments'])}", 200)
        return Phase.CODE

    def requests(self) -> Requests:
        with self.project.store.reading() as db:
            return read_requests(db, self.job.number)

    def heed(self) -> Requests:
        """Raises if a signal or a stop has come."""
        if self.signal.is_set():
            raise Interrupted
        if self._has_lost_store():
            raise Halt("Its store was deleted, and with it the record of what a person accepted.")
        if (asked := self.requests()).stop:
            raise Halt("A person stopped it.")
        return asked

    def checkpoint(self) -> None:
        """Between steps: heeds a signal, a stop and a pause, and a person's changes made meanwhile."""
        while (pause := self.heed().pause) or "left" in self.progress:
            if pause:
                self._wait(JobState.PAUSED, "A person paused it.", lambda: not self.requests().pause)
            elif trouble := self.tree_trouble():
                reason = f"{trouble} The job then goes on by itself."
                self._wait(JobState.PARKED, reason, lambda: not self.tree_trouble(), every=_TREE_SECONDS)
            else:
                del self.progress["left"]
                self.progress["rested"] = True  # since the last Verify
                self.save(state=JobState.RUNNING, reason="", until=None)

    def park(
        self, reason: str, ready: Callable[[], object], until: float | None = None, every: float = 1.0
    ) -> None:
        """Returns once `ready`, which is asked every so many seconds, says so, or `until` has come."""
        while not self._wait(JobState.PARKED, reason, ready, until, every):
            self.checkpoint()
        self.checkpoint()

    def tree_trouble(self) -> str | None:
        """How the tree differs from what the job left when it last rested."""
        if "left" not in self.progress:
            return None
        if self.project.head().branch != self.job.branch:
            return f"The tree is no longer on {self.job.branch or 'a detached HEAD'}. Switch back."
        try:
            self.project.read_ledger()
            read_config(self.project.root)
        except (LedgerError, ConfigError) as error:
            return error.message
        left = self.progress["left"]
        names = [name for name, held in commits.changed_code(self.project).items() if left.get(name) != held]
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
        """False if a pause came first."""
        began, due = False, 0.0
        # By the wall clock, which goes on while a laptop sleeps.
        while until is None or time.time() < until:
            if time.time() >= due:
                if ready():
                    break
                due = time.time() + every
            if not began:
                began = True
                if "left" not in self.progress:
                    self.progress["left"] = commits.changed_code(self.project)
                self.save(state=state, reason=reason, until=until)
                when = time.strftime(" Next try: %a %H:%M.", time.localtime(until)) if until else ""
                self.say("job", reason + when)
            self.signal.wait(min(POLL_SECONDS, every or POLL_SECONDS))
            if self.heed().pause and state is JobState.PARKED:
                return False
        return True

    def _beat(self) -> bool:
        """The time of this file tells the next driver which changes came after we were killed."""
        self._touch()
        return self._has_lost_store() or self.requests().stop

    def _touch(self) -> None:
        make_folder(self.file("alive").parent)
        self.file("alive").touch()

    def _has_lost_store(self) -> bool:
        """Without its lock, a rival could start in the same tree."""
        return not self.file("lock").exists()


def announce(before: Job, job: Job) -> str | None:
    """For each save of a job. Says why the person's command failed, if it did."""
    alarm = job_alarm(before, job)
    return notify(Path(job.home), alarm, time.time()) if alarm else None
