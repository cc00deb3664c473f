"""One list from two witnesses. What the store saw and a commit later held is one happening."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from featledger.git.repository import git_output
from featledger.model.errors import GitError
from featledger.model.findings import Change
from featledger.model.history import Event, EventKind, History, Revision
from featledger.model.pacing import paced
from featledger.model.timeline import Happening, SeenKind, Source
from featledger.store.events import Sighting

# Of the sightings of one aspect of an item, a commit can only hold the last.
_ASPECTS: dict[str, str] = {
    **dict.fromkeys((EventKind.ADDED, EventKind.BORN_PASSING, EventKind.REMOVED), "presence"),
    **dict.fromkeys((EventKind.REWORDED, EventKind.REWORDED_ON_PASS), "wording"),
    **dict.fromkeys((EventKind.STARTED, EventKind.BLOCKED, EventKind.DEPRECATED, EventKind.PASSED), "state"),
    **dict.fromkeys((EventKind.REGRESSION, SeenKind.FALSE_CLAIM, SeenKind.WITHDRAWN), "state"),
    SeenKind.UNBLOCKED: "state",
    EventKind.REPLACED: "list",
}
# (committed, seen): other names for one fact.
_ALIKE = {
    (EventKind.REWORDED_ON_PASS, EventKind.REWORDED),
    (EventKind.REWORDED, EventKind.REWORDED_ON_PASS),
    (EventKind.BORN_PASSING, EventKind.ADDED),
    (EventKind.REGRESSION, SeenKind.FALSE_CLAIM),
    (EventKind.REGRESSION, SeenKind.WITHDRAWN),
}


def merge_happenings(
    root: Path, history: History, keys: Mapping[str, str], sightings: Sequence[Sighting]
) -> tuple[Happening, ...]:
    """`keys` are those of the current items, by lineage. Newest first."""
    events = history.events()
    named = {(each.id, each.title): each.key for each in sightings}
    lost = {event.lineage: named.get((event.id, event.title)) for _, event in events}
    keys = {**{lineage: key for lineage, key in lost.items() if lineage and key}, **keys}
    waiting: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
    for index, each in enumerate(sightings):
        waiting[each.key, _ASPECTS.get(each.kind)].append(index)
    order = _commit_order(root, history) if sightings and events else {}
    seen = {index: _seen(each) for index, each in enumerate(sightings)}
    places = {index: (order.get(each.head or "", -1) + 0.5, index) for index, each in enumerate(sightings)}
    committed = []
    for revision, event in paced(events):
        happening = _committed(revision, event, keys)
        queue = waiting.get((happening.key, _ASPECTS.get(event.kind, "")), [])
        last = None
        while queue and _came_before(sightings[queue[0]], revision, order):
            last = queue.pop(0)
        if last is not None and _is_same(happening, seen[last]):
            seen[last] = _joined(happening, seen[last])
        else:
            committed.append(((order.get(revision.commit, 0), 0), happening))
    both = [*committed, *((places[index], each) for index, each in seen.items())]
    # Git's times are whole seconds, so within one second the order of the commits decides.
    both.sort(key=lambda pair: (int(pair[1].time), pair[0]))
    return tuple(happening for _, happening in reversed(both))


def _commit_order(root: Path, history: History) -> dict[str, int]:
    with suppress(GitError):
        listing = git_output(root, "rev-list", "--date-order", "--reverse", history.head or "HEAD", "--")
        return {commit: place for place, commit in enumerate(listing.decode().split())}
    return {}


def _came_before(sighting: Sighting, revision: Revision, order: Mapping[str, int]) -> bool:
    if sighting.head and sighting.head in order and revision.commit in order:
        return order[sighting.head] < order[revision.commit]
    # Its HEAD has been amended or rebased away.
    return int(sighting.time) <= revision.time


def _is_same(committed: Happening, seen: Happening) -> bool:
    return committed.kind == seen.kind or (committed.kind, seen.kind) in _ALIKE


def _joined(committed: Happening, seen: Happening) -> Happening:
    """The store knows when and, for our own doing, why. The commit knows where."""
    if seen.source is Source.OUTSIDE:
        return replace(committed, time=min(seen.time, committed.time + 1), note=seen.note)
    return replace(seen, commit=committed.commit, subject=committed.subject)


def _committed(revision: Revision, event: Event, keys: Mapping[str, str]) -> Happening:
    return Happening(
        event.kind,
        revision.time,
        Source.COMMIT,
        keys.get(event.lineage or ""),
        event.id,
        event.title,
        revision.commit,
        revision.subject,
        event.changes,
        event.count,
        tuple(keys[member] for member in event.members if member in keys),
    )


def _seen(each: Sighting) -> Happening:
    changes = tuple(Change(*change) for change in each.changes)
    source = Source(each.source)
    return Happening(
        each.kind, each.time, source, each.key, each.id, each.title, changes=changes, note=each.note
    )
