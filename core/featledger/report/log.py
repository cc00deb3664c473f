"""The events that `log` lists."""

from typing import NamedTuple

from featledger.history.timeline import take_timeline
from featledger.model.errors import ConfigError, LedgerError, UnknownItem
from featledger.model.events import Event
from featledger.model.snapshot import Snapshot
from featledger.model.timeline import SHALLOW_NOTE, Timeline
from featledger.project import Project
from featledger.report.period import read_period
from featledger.snapshot.build import take_snapshot


class Log(NamedTuple):
    events: list[Event]  # newest first
    caveats: list[str]


def read_log(project: Project, reference: str | None, since: str | None) -> Log:
    """The events of one item or of all, even where the ledger cannot be read today."""
    try:
        snapshot, caveats = take_snapshot(project), []
        timeline = take_timeline(project, snapshot)
    except (LedgerError, ConfigError) as error:
        snapshot, caveats = None, [error.message]
        timeline = take_timeline(project, None)
        if not timeline.events:
            raise
    period = read_period(since, project, timeline)
    chosen = timeline.events if reference is None else _life(timeline, snapshot, reference)
    return Log(list(filter(period.holds, chosen)), [*caveats, *caveats_of(timeline)])


def caveats_of(timeline: Timeline) -> list[str]:
    return [note for note in (SHALLOW_NOTE if timeline.shallow else None, timeline.problem) if note]


def _life(timeline: Timeline, snapshot: Snapshot | None, reference: str) -> list[Event]:
    """One item's events. An item that is gone goes by the id or key that it had."""
    wanted = reference.strip().casefold()
    named = [each for each in timeline.events if each.id and wanted in (each.id.casefold(), each.key)]
    try:
        return timeline.life(snapshot.find(reference).key) if snapshot else named
    except UnknownItem:
        if not named:
            raise
        return named
