"""The commits and events that `log` lists."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from featledger.history.story import Chapter, chapters, timeline_rows
from featledger.history.timeline import take_timeline
from featledger.model.errors import ConfigError, LedgerError, UnknownItem
from featledger.model.events import Event, EventKind
from featledger.model.snapshot import Snapshot
from featledger.model.text import plural
from featledger.model.timeline import SHALLOW_NOTE, Step, Timeline
from featledger.project import Project
from featledger.report.period import read_period
from featledger.snapshot.build import take_snapshot


class Log(NamedTuple):
    events: list[Event]  # newest first
    commits: list[Step]
    chapters: list[Chapter]  # of both
    caveats: list[str]


def read_log(project: Project, reference: str | None, since: str | None) -> Log:
    """The commits and events of one item or of all, even where the ledger cannot be read today."""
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
    events = list(filter(period.holds, chosen))
    commits = [
        step
        for step in (timeline.commits if reference is None else _work(timeline, snapshot, reference, chosen))
        if period.holds(Event(EventKind.PASSED, time=step.time, commit=step.commit))
    ]
    rows = timeline_rows(replace(timeline, events=tuple(events), commits=tuple(commits), looked=None))
    caveats += caveats_of(timeline)
    if timeline.older and since is None:
        caveats.append(f"Left out: {plural(timeline.older, 'old commit')} that did not change the ledger.")
    if timeline.left_behind and reference is None:
        caveats.append(timeline.left_behind.sentence)
    return Log(events, commits, chapters(rows, timeline, snapshot.entries if snapshot else ()), caveats)


def caveats_of(timeline: Timeline) -> list[str]:
    return [note for note in (SHALLOW_NOTE if timeline.shallow else None, timeline.problem) if note]


def _work(timeline: Timeline, snapshot: Snapshot | None, reference: str, life: Sequence[Event]) -> list[Step]:
    """The commits that were for one item, broke it, or hold one of its events."""
    holding, entry = {each.commit for each in life}, None
    with suppress(UnknownItem):
        entry = snapshot.find(reference) if snapshot else None
    return [
        replace(step, keys=(entry.key,), ids=(entry.id,)) if entry and entry.key in step.keys else step
        for step in timeline.commits
        if step.commit in holding or (entry and (entry.key in step.keys or entry.id in step.broke))
    ]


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
