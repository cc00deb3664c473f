"""The events that the store records: those of our own changes, and those of outside edits."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from featledger.history.delta import compare
from featledger.model.events import Event, EventKind, Source
from featledger.model.findings import Change
from featledger.model.items import Item, State
from featledger.model.records import replace
from featledger.model.runs import PROVEN, Proof
from featledger.model.snapshot import Entry, Head, Snapshot
from featledger.project import Project
from featledger.store.branches import BranchState
from featledger.store.database import Connection
from featledger.store.events import Counts

_WAITING = (State.NOT_STARTED, State.FAILING)
_NEWLY = {
    Proof.VERIFIED: EventKind.VERIFIED,
    Proof.ATTESTED: EventKind.ATTESTED,
    Proof.FLAKY: EventKind.FLAKY,
}


def _events_between(old: Sequence[Item], new: Sequence[Item]) -> Iterator[tuple[Item | None, Event]]:
    """What an edit did, each event with the item that it is about, and without a key or a time."""
    delta = compare(old, new)
    if delta.replaced:
        yield None, Event(EventKind.REPLACED, changes=(Change("items", str(len(old)), str(len(new))),))
        return
    for kind, at, id, title, changes in delta.steps:
        shown = tuple(Change(*change) for change in changes if change[1] != change[2])
        yield (old if kind == EventKind.REMOVED else new)[at], Event(EventKind(kind), id, title, shown)
    for item, was in zip(new, delta.old_of or range(len(new)), strict=True):
        if was is not None and old[was] is not item and _was_unblocked(old[was], item):
            yield item, Event(EventKind.UNBLOCKED, item.id, item.title)


def _was_unblocked(old: Item, new: Item) -> bool:
    return old.state is State.BLOCKED and new.state in _WAITING


def our_events(before: Snapshot, after: Snapshot) -> list[Event]:
    """The events of one change through the gate. A run that left its item as it was makes none."""
    old, new = ({entry.key: entry for entry in each.entries} for each in (before, after))
    old_items, new_items = ([_as_known(entry) for entry in each.entries] for each in (before, after))
    keys = {id(item): key for item, key in zip([*old_items, *new_items], [*old, *new], strict=True)}
    found = [replace(each, key=keys.get(id(item))) for item, each in _events_between(old_items, new_items)]
    passed, now = {each.key for each in found if each.kind is EventKind.PASSED}, time.time()
    for key, entry in new.items():
        if old.get(key, entry) is not entry and (kind := _new_standing(old[key], entry, key in passed)):
            found.append(Event(kind, entry.id, entry.item.title, key=key))
    stamped = (replace(each, time=now, head=after.head.commit) for each in found)
    return [_explained(each, old.get(each.key or ""), new.get(each.key or "")) for each in stamped]


def counts_now(snapshot: Snapshot) -> Counts:
    return Counts(time.time(), len(snapshot.entries), snapshot.counts[State.PASSING], snapshot.vcr.proven)


def _as_known(entry: Entry) -> Item:
    return entry.item if entry.state is entry.item.state else replace(entry.item, state=entry.state)


def _new_standing(old: Entry, new: Entry, just_passed: bool) -> EventKind | None:
    if new.objections and new.objections != old.objections:
        return EventKind.HELD_BACK
    if old.objections and new.proof in PROVEN and old.grounds == new.grounds:
        return EventKind.ACCEPTED
    if new.accepted and not old.accepted and new.item.spec_hash == old.item.spec_hash:
        return EventKind.ACCEPTED
    if just_passed or new.proof is old.proof or (old.proof in PROVEN and new.proof in PROVEN):
        return None
    return _NEWLY.get(new.proof)


def _explained(each: Event, old: Entry | None, new: Entry | None) -> Event:
    run = new.last_run if new and old and new.last_run != old.last_run else None
    kind = each.kind
    if kind == EventKind.REGRESSION and new and (new.proof is not Proof.REGRESSED or new.never_worked):
        kind = EventKind.FALSE_CLAIM if run else EventKind.WITHDRAWN
    note = run.line if run else new.note if new and old and new.state is not old.state else ""
    if kind is EventKind.HELD_BACK and new:
        note = new.grounds.complaint(new.objections[0])
    return replace(each, kind=kind, source=Source.RUN if run else Source.OURS, note=note)


def record_outside_edits(
    project: Project,
    db: Connection,
    head: Head,
    branch_state: BranchState,
    last_seen: Mapping[str, Item],
    moved: tuple[Sequence[Item] | None, Sequence[Item]] | None,
) -> None:
    """Store the outside edits as events. `moved` holds the old HEAD's items and the new one's."""
    # Until a merge is committed, the other side's work is in the file and looks like an edit.
    if project.repository and (project.repository.git_dir / "MERGE_HEAD").exists():
        return
    old, new = list(last_seen.values()), project.parse(branch_state.data).items
    held = branch_state.held | {key for key, meta in branch_state.metadata.items() if meta.regressed}
    recorded = {each for _, each in _events_between(moved[0], old)} if moved and moved[0] is not None else ()
    edits = list(_events_between(moved[1] if moved else old, new))
    titles = {item.title for item, _ in edits if item}
    pairs = chain(last_seen.items(), zip(branch_state.keys, new, strict=True)) if titles else ()
    keys = {(item.id, item.title): key for key, item in pairs if item.title in titles}
    found = []
    for item, each in edits:
        if each not in recorded:
            key = keys.get((item.id, item.title)) if item else None
            # Only what was proven, or committed as passing, can regress.
            kind = EventKind.WITHDRAWN if each.kind is EventKind.REGRESSION and key not in held else each.kind
            found.append(replace(each, kind=kind, key=key, source=Source.OUTSIDE, head=head.commit))
    if found:
        events, when = project.events(db, head), _edited_at(project)
        events.add([replace(each, time=when) for each in found])
        events.add_counts(Counts(when, len(new), sum(item.state is State.PASSING for item in new), None))


def _edited_at(project: Project) -> float:
    """When the ledger was edited, which may be long before we saw it."""
    now = time.time()
    with suppress(OSError):
        # A file's clock is too coarse for a recent edit.
        if (changed := project.ledger.stat().st_ctime) < now - 1:
            return changed
    return now
