"""Merging the commits' events with the store's. What the store saw and a commit later held is one event."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from featledger.model.events import Event, EventKind, Source
from featledger.model.history import History, Revision
from featledger.model.pacing import paced

# Of the stored events about one aspect of an item, a commit can only hold the last.
_ASPECTS: dict[EventKind, str] = {
    **dict.fromkeys((EventKind.ADDED, EventKind.BORN_PASSING, EventKind.REMOVED), "presence"),
    **dict.fromkeys((EventKind.REWORDED, EventKind.REWORDED_ON_PASS), "wording"),
    **dict.fromkeys((EventKind.STARTED, EventKind.BLOCKED, EventKind.DEPRECATED, EventKind.PASSED), "state"),
    **dict.fromkeys((EventKind.REGRESSION, EventKind.FALSE_CLAIM, EventKind.WITHDRAWN), "state"),
    EventKind.UNBLOCKED: "state",
    EventKind.REPLACED: "list",
}
# (committed, seen): other names for one fact.
_ALIKE = {
    (EventKind.REWORDED_ON_PASS, EventKind.REWORDED),
    (EventKind.REWORDED, EventKind.REWORDED_ON_PASS),
    (EventKind.BORN_PASSING, EventKind.ADDED),
    (EventKind.REGRESSION, EventKind.FALSE_CLAIM),
    (EventKind.REGRESSION, EventKind.WITHDRAWN),
}


def merge_events(history: History, keys: Mapping[str, str], stored: Sequence[Event]) -> Iterator[Event]:
    """All events, newest first. `keys` are those of the current items, by lineage."""
    events = history.events()
    named = {(each.id, each.title): each.key for each in stored}
    lost = {event.lineage: named.get((event.id, event.title)) for _, event in events}
    keys = {**{lineage: key for lineage, key in lost.items() if lineage and key}, **keys}
    waiting: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
    for index, each in enumerate(stored):
        waiting[each.key, _ASPECTS.get(each.kind)].append(index)
    order = {commit.hash: place for place, commit in enumerate(history.commits)} if stored and events else {}
    seen = list(stored)
    places = [order.get(each.head or "", -1) for each in stored]
    for revision, event in paced(events):
        event = _committed(revision, event, keys)
        queue = waiting.get((event.key, _ASPECTS.get(event.kind, "")), [])
        last = None
        while queue and _came_before(stored[queue[0]], revision, order):
            last = queue.pop(0)
        if last is not None and (event.kind is seen[last].kind or (event.kind, seen[last].kind) in _ALIKE):
            seen[last] = _joined(event, seen[last])
        else:
            seen.append(event)
            places.append(order.get(revision.commit, 0))
    # Git's times are whole seconds, so within one second the order of the commits decides.
    # At one commit, the sorts leave its own events before those that the store saw after it.
    indexes = sorted([*range(len(stored), len(seen)), *range(len(stored))], key=places.__getitem__)
    indexes.sort(key=lambda index: int(seen[index].time))
    return (seen[index] for index in reversed(indexes))


def _came_before(seen: Event, revision: Revision, order: Mapping[str, int]) -> bool:
    if seen.head and seen.head in order and revision.commit in order:
        return order[seen.head] < order[revision.commit]
    # Its HEAD has been amended or rebased away.
    return int(seen.time) <= revision.time


def _joined(committed: Event, seen: Event) -> Event:
    """One event from both: the store knows when and, for our own doing, why; the commit knows where."""
    if seen.source is Source.OUTSIDE:
        return replace(committed, time=min(seen.time, committed.time + 1), note=seen.note)
    return replace(seen, commit=committed.commit, subject=committed.subject)


def _committed(revision: Revision, event: Event, keys: Mapping[str, str]) -> Event:
    return replace(
        event,
        time=revision.time,
        commit=revision.commit,
        subject=revision.subject,
        key=keys.get(event.lineage or ""),
        members=tuple(keys[lineage] for lineage in event.lineages if lineage in keys),
    )
