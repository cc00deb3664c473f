"""What a project's row shows."""

from dataclasses import dataclass, replace

from featledger.model.alarms import Alarm, job_alarm, standing_alarms
from featledger.model.items import State
from featledger.model.jobs import Job
from featledger.model.snapshot import Entry, Snapshot
from featledger.watch.projects import Site

_LEAVE_NOTHING_TO_DO = ("finished", "job_ended")  # they ring, and the job's column says the rest


@dataclass(frozen=True, slots=True)
class Glance:
    site: Site
    snapshot: Snapshot | None = None  # the last good one
    problem: str | None = None
    standing: tuple[Alarm, ...] = ()
    stall: Alarm | None = None

    def seeing(self, snapshot: Snapshot) -> "Glance":
        quiet = self.snapshot is not None and self.snapshot.last_activity == snapshot.last_activity
        alarms = (*standing_alarms(snapshot), *(job_alarm(None, job) for job in snapshot.jobs))
        standing = tuple(alarm for alarm in alarms if alarm and alarm.kind not in _LEAVE_NOTHING_TO_DO)
        return Glance(self.site, snapshot, snapshot.problem, standing, self.stall if quiet else None)

    def hearing(self, alarm: Alarm) -> "Glance":
        """A stall is in no snapshot: it holds from its alarm until the next activity."""
        return replace(self, stall=alarm) if alarm.kind == "stall" else self

    @property
    def alarms(self) -> tuple[Alarm, ...]:
        return (*self.standing, self.stall) if self.stall else self.standing

    @property
    def job(self) -> Job | None:
        """The one that has not ended, else the newest."""
        jobs = self.snapshot.jobs if self.snapshot else ()
        return min(jobs, key=lambda job: job.state.has_ended, default=None)

    @property
    def against_a_job(self) -> str | None:
        """Why it is no use to set up a job here now."""
        if self.site.read_only:
            return "The overview is read-only: it changes nothing and runs nothing."
        if self.job and not self.job.state.has_ended:
            return f"Job {self.job.number} is {self.job.state}, and a tree has one job at a time."
        return self.problem or (None if self.snapshot else "The ledger has not been read yet.")

    @property
    def in_hand(self) -> tuple[str, str] | None:
        """The id and title of the job's item; with no job at work, of the active one."""
        job = self.job
        if job and not job.state.has_ended:
            return next(((work.id, work.title) for work in job.work if work.key == job.key), None)
        active = self._active
        return (active.id, active.item.description) if active else None

    @property
    def _active(self) -> Entry | None:
        entries = self.snapshot.entries if self.snapshot else ()
        return next((entry for entry in entries if entry.state is State.ACTIVE), None)
