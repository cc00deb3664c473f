"""The timeline as people read it: rows of commits and of what no commit holds, grouped by item."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from featledger.model.events import Event, EventKind
from featledger.model.findings import Severity
from featledger.model.snapshot import Entry
from featledger.model.text import name_some, shorten, spaced
from featledger.model.timeline import Step, Timeline

_BURST_SECONDS = 120
_BETWEEN, _OTHER = "Between commits", "Other commits"
_BEFORE, _BEHIND = "Before the ledger", "After the ledger's last change"
_RANKS = {severity: place for place, severity in enumerate(Severity)}


@dataclass(slots=True)
class TimelineRow:
    """One commit, or one burst of like events that no commit holds."""

    time: float
    new: bool  # since the person last looked
    step: Step | None
    events: list[Event] = field(default_factory=list)  # newest first
    under: str | None = None  # the id of the item, where its chapter is about one

    @property
    def key(self) -> Hashable:
        if self.step:
            return self.step.commit
        first = self.events[-1]
        return first.time, first.kind, first.key


@dataclass(frozen=True, slots=True)
class Chapter:
    """Consecutive rows about the same items."""

    title: str
    entries: tuple[Entry, ...]
    rows: list[TimelineRow]
    left_behind: bool = False

    @property
    def note(self) -> str:
        """Where its items stand today, and how many lines its commits changed."""
        standings = Counter(spaced(entry.standing) for entry in self.entries).most_common(3)
        parts = [word if len(self.entries) == 1 else f"{count} {word}" for word, count in standings]
        sizes = [row.step.size for row in self.rows if row.step and row.step.size]
        if len(sizes) > 1:
            parts.append(f"+{sum(size.added for size in sizes)} -{sum(size.removed for size in sizes)}")
        return ", ".join(parts)


def worst_first(events: Iterable[Event]) -> list[Event]:
    """Sort by severity; equals stay in the order in which they happened."""
    oldest_first = reversed([*events])
    return sorted(oldest_first, key=lambda each: (_RANKS[each.severity], each.id is not None))


def worth_telling(events: Sequence[Event]) -> list[Event]:
    """The events without the "passed" of a pass that was held back in the same moment."""
    held = {(each.key, each.time) for each in events if each.kind is EventKind.HELD_BACK}
    return [each for each in events if each.kind is not EventKind.PASSED or (each.key, each.time) not in held]


def timeline_rows(timeline: Timeline) -> list[TimelineRow]:
    """The rows of the timeline, newest first."""

    def is_new(time: float) -> bool:
        return timeline.looked is not None and time > timeline.looked

    committed: dict[str | None, TimelineRow] = {}
    latest = 0.0
    for step in reversed(timeline.commits):
        # A commit from a machine with a slow clock still comes after its parent.
        latest = max(latest, step.time)
        committed[step.commit] = TimelineRow(latest, is_new(step.time), step)
    places = {commit: place for place, commit in enumerate(committed)}
    placed = [(place + 0.0, row) for place, row in enumerate(committed.values())]
    burst: TimelineRow | None = None
    for each in worth_telling(timeline.events):
        if row := committed.get(each.commit):
            burst = None
        elif burst and burst.new == is_new(each.time) and _alike(burst.events[-1], each):
            row = burst
        else:
            row = burst = TimelineRow(each.time, is_new(each.time), None)
            placed.append((places.get(each.head, len(places)) + 0.5, row))
        row.events.append(each)
    # Git's times are whole seconds, so within one second the order of the commits decides.
    placed.sort(key=lambda pair: (pair[1].new, int(pair[1].time), pair[0]), reverse=True)
    return [row for _, row in placed]


def chapters(rows: Sequence[TimelineRow], timeline: Timeline, entries: Iterable[Entry]) -> list[Chapter]:
    """Group the rows, keeping their order: an item that was taken up twice has two chapters."""
    by_key = {entry.key: entry for entry in entries}
    behind = timeline.left_behind.since.time if timeline.left_behind else float("inf")
    begun = min((each.time for each in timeline.history.revisions), default=0.0)

    def topic(row: TimelineRow) -> tuple[str, ...] | str:
        if row.step is None:
            keys = {each.key for each in row.events}
            return (key,) if len(keys) == 1 and (key := keys.pop()) in by_key and key else _BETWEEN
        if row.step.keys:
            return row.step.keys
        return _BEHIND if row.step.time > behind else _BEFORE if row.step.time < begun else _OTHER

    return [_chapter(about, list(group), by_key) for about, group in groupby(rows, topic)]


def subject_under(row: TimelineRow) -> str:
    """A commit's subject, without the opening id that its chapter's title has already."""
    return without_id(row.step.subject if row.step else "", row.under)


def without_id(subject: str, id: str | None) -> str:
    return re.sub(rf"^(\w+: )?{re.escape(id)}:? +(?=\w)", r"\1", subject) if id else subject


def _chapter(about: tuple[str, ...] | str, rows: list[TimelineRow], by_key: Mapping[str, Entry]) -> Chapter:
    if isinstance(about, str):
        return Chapter(about, (), rows, about == _BEHIND)
    entries = tuple(by_key[key] for key in about if key in by_key)
    if len(entries) != 1:
        return Chapter(name_some([shorten(each.id, 24) for each in entries], 3) or _OTHER, entries, rows)
    for row in rows:
        row.under = entries[0].id
    return Chapter(f"{shorten(entries[0].id, 40)} {shorten(entries[0].item.title, 100)}", entries, rows)


def _alike(later: Event, earlier: Event) -> bool:
    same = (later.kind, later.source) == (earlier.kind, earlier.source)
    return same and later.time - earlier.time < _BURST_SECONDS
