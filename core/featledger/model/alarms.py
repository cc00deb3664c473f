"""What is worth interrupting a person for."""

from collections.abc import Iterator
from dataclasses import dataclass

from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.text import duration, shorten
from featledger.model.view import Snapshot

_ALARMING = {"regression": "regression", "false_claim": "false_claim", "unconfirmed": "false_claim"}


@dataclass(frozen=True, slots=True)
class Alarm:
    kind: str  # regression, false_claim, question, finished or stall
    message: str
    id: str | None = None
    key: str | None = None


def alarms_between(old: Snapshot, new: Snapshot) -> list[Alarm]:
    """What another branch holds is no news."""
    if old.head.branch != new.head.branch:
        return []
    known = {_subject(alarm) for alarm in standing_alarms(old)}
    return [alarm for alarm in standing_alarms(new) if _subject(alarm) not in known]


def _subject(alarm: Alarm) -> tuple[str, str | None]:
    return alarm.kind, alarm.message if alarm.kind == "question" else alarm.key


def standing_alarms(snapshot: Snapshot) -> Iterator[Alarm]:
    # A stale item that fails on half-done work is no false claim.
    spared = {entry.key for entry in snapshot.entries if entry.proof is Proof.STALE}
    for finding in snapshot.findings:
        if finding.kind in _ALARMING and finding.key not in spared:
            yield Alarm(_ALARMING[finding.kind], f"{finding.id}: {finding.message}", finding.id, finding.key)
    for entry in snapshot.backlog.entries:
        if entry.question and not entry.done:
            yield Alarm("question", f"A question in the backlog: {shorten(entry.text, 200)}")
    if is_finished(snapshot):
        yield Alarm(
            "finished",
            f"The list is finished: {snapshot.counts[State.PASSING]} marked passing, VCR {snapshot.vcr}",
        )


def is_finished(snapshot: Snapshot) -> bool:
    passing = snapshot.counts[State.PASSING]
    return 0 < passing == len(snapshot.entries) - snapshot.counts[State.DEPRECATED]


def can_stall(snapshot: Snapshot, opened: float) -> bool:
    """A project that was at rest when we opened it, or that is finished, is not waiting for anything."""
    at_work = snapshot.counts[State.ACTIVE] > 0 or (snapshot.last_activity or 0) > opened
    running = snapshot.latest_run is not None and snapshot.latest_run.running
    return at_work and not running and not is_finished(snapshot)


def stall_alarm(snapshot: Snapshot, quiet: float) -> Alarm:
    message = f"No file change, commit or run for {duration(quiet)}"
    active = next((entry for entry in snapshot.entries if entry.state is State.ACTIVE), None)
    if active is None:
        return Alarm("stall", message)
    return Alarm("stall", f"{message}, and {active.id} is active", active.id, active.key)
