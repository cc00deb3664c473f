"""The timeline's rows: one for each commit, and one for each burst of what no commit holds."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from featledger.model.events import Event
from featledger.model.findings import Severity
from featledger.model.history import Revision
from featledger.model.timeline import Timeline

_BURST_SECONDS = 120
_RANKS = {severity: place for place, severity in enumerate(Severity)}


@dataclass(slots=True)
class TimelineRow:
    time: float
    new: bool  # since the person last looked
    revision: Revision | None
    events: list[Event] = field(default_factory=list)  # newest first

    @property
    def key(self) -> Hashable:
        if self.revision:
            return self.revision.commit, self.new
        first = self.events[-1]
        return first.time, first.kind, first.key


def worst_first(events: Iterable[Event]) -> list[Event]:
    """Sort by severity; equals stay in the order in which they happened."""
    oldest_first = reversed([*events])
    return sorted(oldest_first, key=lambda each: (_RANKS[each.severity], each.id is not None))


def _alike(later: Event, earlier: Event) -> bool:
    same = (later.kind, later.source) == (earlier.kind, earlier.source)
    return same and later.time - earlier.time < _BURST_SECONDS


def timeline_rows(timeline: Timeline) -> list[TimelineRow]:
    """The rows of the timeline, newest first."""

    def is_new(time: float) -> bool:
        return timeline.looked is not None and time > timeline.looked

    revisions: dict[str | None, Revision] = {each.commit: each for each in timeline.history.revisions}
    committed: dict[tuple[str | None, bool], TimelineRow] = {}
    rows: list[TimelineRow] = []
    burst: TimelineRow | None = None
    for each in timeline.events:
        new, revision = is_new(each.time), revisions.get(each.commit)
        if revision:
            row, burst = committed.get((each.commit, new)), None
        else:
            close = burst and burst.new == new and _alike(burst.events[-1], each)
            row = burst if close else None
        if row is None:
            rows.append(row := TimelineRow(each.time, new, revision))
        if revision:
            committed[each.commit, new] = row
        else:
            burst = row
        row.events.append(each)
    told = {commit for commit, _ in committed}
    quiet = [each for each in reversed(timeline.history.revisions) if each.commit not in told]
    rows += [TimelineRow(each.time, is_new(each.time), each) for each in quiet]
    return sorted(rows, key=lambda row: (row.new, int(row.time)), reverse=True)
