"""The events of one commit, from its differences to each of its parents."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from featledger.history.delta import Delta
from featledger.history.deltas import Deltas
from featledger.history.renames import File
from featledger.model.events import NEW_LIST, REWORDINGS, Event, EventKind
from featledger.model.findings import Change
from featledger.model.history import Revision

MASS_PASS = 5
_BIRTHS = (EventKind.ADDED, EventKind.BORN_PASSING)


class Comparison(NamedTuple):
    parent: Revision | None  # the one in force there
    delta: Delta | str | None  # a cause if this version cannot be parsed; None if there is none
    fresh: bool = False  # no earlier list goes on in this one


def compare_with(parent: Revision | None, file: File, deltas: Deltas) -> Comparison:
    if not file.blob:
        return Comparison(parent, None)
    if parent and parent.readable_blob:
        delta = deltas.between(parent.readable_blob, file.blob)
        # A deleted list that comes back is still that list, or deleting it would hide any edit.
        if parent.blob or isinstance(delta, str) or (delta.related and not delta.replaced):
            return Comparison(parent, delta)
    return Comparison(parent, deltas.between(None, file.blob), fresh=True)


def inherit_lineages(commit: str, total: int, comparisons: Sequence[Comparison]) -> tuple[str, ...]:
    """Each item's lineage, from the first parent that has it. A new one is named for its commit and place."""
    lineages: list[str | None] = [None] * total
    for number, (parent, delta, fresh) in enumerate(comparisons):
        if parent is None or fresh or not isinstance(delta, Delta):
            continue
        if number == 0 and delta.old_of is None:
            return parent.lineages[:total]
        taken = set(lineages)
        for index, was in enumerate(delta.old_of or range(total)):
            if was is not None and lineages[index] is None and parent.lineages[was] not in taken:
                lineages[index] = parent.lineages[was]
    return tuple(lineage or f"{commit[:12]}.{index}" for index, lineage in enumerate(lineages, 1))


def events_against(comparison: Comparison, file: File, lineages: Sequence[str]) -> list[Event]:
    parent, delta, fresh = comparison
    if delta is None:
        return [Event(EventKind.DELETED)] if parent and parent.blob else []
    events = []
    if parent and parent.blob and parent.path != file.path:
        events.append(Event(EventKind.RENAMED, changes=(Change("path", parent.path, file.path),)))
    if parent and parent.blob == file.blob:
        return events
    if isinstance(delta, str):
        return [*events, Event(EventKind.UNPARSABLE, title=delta)]
    if parent is None or fresh or delta.replaced:
        arrived = (EventKind.BORN_PASSING, EventKind.PASSED)
        passing = tuple(lineages[at] for kind, at, *_ in delta.steps if kind in arrived)
        size = Change("items", "" if fresh or not parent else str(parent.total), str(delta.total))
        kind = EventKind.FIRST_VERSION if fresh else EventKind.REPLACED
        return [*events, Event(kind, changes=(size,), lineages=passing)]
    for word, at, id, title, changes in delta.steps:
        lineage = (parent.lineages if word == EventKind.REMOVED else lineages)[at]
        events.append(
            Event(EventKind(word), id, title, tuple(Change(*each) for each in changes), lineage=lineage)
        )
    if len(delta.active) > 1:
        events.append(Event(EventKind.MULTI_ACTIVE, lineages=tuple(lineages[at] for at in delta.active)))
    return events


def made_by_merge(own: list[Event], others: list[list[Event]], merged: Iterable[Event]) -> list[Event]:
    """Of the events against the first parent, those that the merged commits do not account for."""
    against_all = set.intersection(*({_identity(event) for event in events} for events in others))
    brought = {_identity(event) for event in merged}
    kinds = {kind for kind, _ in brought}

    def is_own(event: Event) -> bool:
        if _identity(event) in against_all:
            return True
        if _identity(event) in brought or event.kind in _BIRTHS or not kinds.isdisjoint(NEW_LIST):
            return False
        # It agrees with a side that never made this change: a stale copy won the conflict.
        if event.kind is EventKind.REPLACED:
            return kinds.isdisjoint((EventKind.REMOVED, EventKind.REWORDED))
        return event.kind is not EventKind.MULTI_ACTIVE and not any(
            (kind, event.lineage) in brought for kind in _BIRTHS
        )

    return list(filter(is_own, own))


def _identity(event: Event) -> tuple[EventKind, str | None]:
    return EventKind.REWORDED if event.kind in REWORDINGS else event.kind, event.lineage


def mass_pass(events: Iterable[Event]) -> list[Event]:
    passed = tuple(event.lineage for event in events if event.kind is EventKind.PASSED and event.lineage)
    return [Event(EventKind.MASS_PASS, lineages=passed)] if len(passed) >= MASS_PASS else []
