"""What is worth interrupting a person for."""

from collections.abc import Iterator
from dataclasses import dataclass

from featledger.model.findings import Finding, FindingKind, one_row_per_cause
from featledger.model.grounds import OBJECTIONS
from featledger.model.items import State
from featledger.model.jobs import Job, JobState
from featledger.model.runs import Proof, with_reason
from featledger.model.secrets import mask
from featledger.model.snapshot import Snapshot, Vcr
from featledger.model.text import duration, shorten

_ALARMING = {
    FindingKind.REGRESSION: "regression",
    FindingKind.FALSE_CLAIM: "false_claim",
    FindingKind.UNCONFIRMED: "false_claim",
}
SENT_BY_DRIVER = ("job_waits", "job_ended")  # as notifications, whether or not anyone watches
_WINDING_UP_SECONDS = 5.0  # for a job's last lines in its feed


@dataclass(frozen=True, slots=True)
class Alarm:
    kind: str  # as in the table of notifications in docs/remote.md
    message: str
    id: str | None = None
    key: str | None = None
    question: str = ""  # unmasked, since what is masked differs between processes; never sent


def alarms_between(old: Snapshot, new: Snapshot) -> list[Alarm]:
    """The alarms that `new` raises and `old` did not. After a branch switch, only those about jobs."""
    of_jobs = list(_job_news(old, new))
    if old.head.branch != new.head.branch:
        return of_jobs
    known = {_subject(alarm) for alarm in standing_alarms(old)}
    if any(not job.state.has_ended for job in old.jobs + new.jobs):
        known.add(("finished", None))  # the job's end says that
    # Broken tests have no item. Their message changes as some are mended, but their commit does not.
    told = {finding.commit for finding in _broken_tests(old)}
    known |= {("test_broke", each.message) for each in _broken_tests(new) if each.commit in told}
    return [alarm for alarm in standing_alarms(new) if _subject(alarm) not in known] + of_jobs


def _broken_tests(snapshot: Snapshot) -> Iterator[Finding]:
    return (finding for finding in snapshot.findings if finding.kind is FindingKind.TEST_BROKE)


def job_alarm(before: Job | None, job: Job) -> Alarm | None:
    if before and (before.state, before.reason) == (job.state, job.reason):
        return None
    reason = shorten(job.reason, 200)
    if job.state.has_ended:
        vcr = Vcr(job.proven, job.activated, job.not_rechecked)
        return Alarm("job_ended", f"Job {job.number} {job.state}, with {vcr}. {reason}".strip())
    # What has a time to it, as a usage limit does, needs nobody.
    if job.state is JobState.PARKED and job.until is None:
        return Alarm("job_waits", f"Job {job.number} is parked. {reason}")
    return None


def _job_news(old: Snapshot, new: Snapshot) -> Iterator[Alarm]:
    known = {job.number: job for job in old.jobs}
    for job in new.jobs:
        before = known.get(job.number)
        if job.state is JobState.INTERRUPTED and before and before.state is not job.state:
            yield Alarm("job_interrupted", f"Job {job.number} was interrupted. It can be resumed.")
        elif alarm := job_alarm(before, job):
            yield alarm


def _subject(alarm: Alarm) -> tuple[str, str | None]:
    return alarm.kind, alarm.message if alarm.kind == "test_broke" else alarm.key or alarm.question or None


def standing_alarms(snapshot: Snapshot) -> Iterator[Alarm]:
    # A stale item that fails on half-done work is no false claim.
    spared = {entry.key for entry in snapshot.entries if entry.proof is Proof.STALE}
    for finding in snapshot.findings:
        if finding.kind in _ALARMING and finding.key not in spared:
            yield Alarm(_ALARMING[finding.kind], f"{finding.id}: {finding.message}", finding.id, finding.key)
    for finding in _broken_tests(snapshot):
        yield Alarm("test_broke", finding.message)
    held = [review for review in snapshot.reviews if review.kind in OBJECTIONS]
    for row in one_row_per_cause(held):
        yield Alarm("held_back", with_reason(row.id or "", row.message), row.id, row.key or row.members[0])
    for entry in snapshot.backlog.entries:
        if entry.question and not entry.done:
            message = f"A question in the backlog: {shorten(mask(entry.text), 200)}"
            yield Alarm("question", message, question=entry.text)
    if is_finished(snapshot) and not held:
        passing, proven = snapshot.counts[State.PASSING], f"{snapshot.vcr.proven} proven{snapshot.vcr.caveat}"
        yield Alarm("finished", f"The list is finished: {passing} marked passing, {proven}")


def is_finished(snapshot: Snapshot) -> bool:
    passing = snapshot.counts[State.PASSING]
    return 0 < passing == len(snapshot.entries) - snapshot.counts[State.DEPRECATED]


def can_stall(snapshot: Snapshot, opened: float) -> bool:
    """Whether silence would mean a stall. It does not in a project that is finished or was at rest."""
    at_work = snapshot.counts[State.ACTIVE] > 0 or (snapshot.last_activity or 0) > opened
    running = snapshot.latest_run is not None and snapshot.latest_run.running
    return at_work and not running and not is_finished(snapshot) and not _job_explains_quiet(snapshot)


def _job_explains_quiet(snapshot: Snapshot) -> bool:
    if (job := snapshot.job) is None:
        return False
    if job.state.has_ended:
        return (snapshot.last_activity or 0) <= job.since + _WINDING_UP_SECONDS
    return job.state in (JobState.PAUSED, JobState.PARKED)


def stall_alarm(snapshot: Snapshot, quiet: float) -> Alarm:
    message = f"No file change, commit or run for {duration(quiet)}"
    active = next((entry for entry in snapshot.entries if entry.state is State.ACTIVE), None)
    if active is None:
        return Alarm("stall", message)
    return Alarm("stall", f"{message}, and {active.id} is active", active.id, active.key)
