"""Merging the records of a job's work into another tree, with the marks that the store keeps per branch."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from featledger.gate.transaction import Draft, change
from featledger.ledger.match import match_items
from featledger.ledger.merge import Take, merge_ledgers
from featledger.ledger.reader import Ledger
from featledger.model.items import Item, State
from featledger.model.snapshot import Snapshot
from featledger.notes.merge import merge_notes
from featledger.project import Project
from featledger.snapshot.outside_edits import carry_keys, lost_edits
from featledger.store.accepted import accepted_hashes, accepted_versions
from featledger.store.branches import BranchState

# Each says that the work is still to do, which finished work answers. It is no edit to defend.
WAITING = (State.NOT_STARTED, State.ACTIVE, State.FAILING)


class Incoming(NamedTuple):
    """The records that some work left, and those that it began from."""

    base: Ledger | None
    ledger: Ledger
    notes: Mapping[str, tuple[bytes, bytes]]  # by name: before, and after
    marks: BranchState  # of the branch that it was done on


def pairs(state: BranchState, ledger: Ledger) -> Iterator[tuple[str, Item]]:
    return zip(state.keys, ledger.items, strict=True)


def state_of(state: BranchState, key: str, item: Item) -> State:
    return State(state.peek(key).state or item.state)


def keys_after(items: Sequence[Item], *sources: tuple[Sequence[str], Sequence[Item]]) -> list[str]:
    """The items' keys: each from the first source that has the item, or else a fresh one."""
    known: list[str | None] = [None] * len(items)
    for keys, old in sources:
        taken = set(known)
        for at, index in enumerate(match_items(old, items).old_of):
            if known[at] is None and index is not None and keys[index] not in taken:
                known[at] = keys[index]
    return carry_keys(items, known, set())


def are_versions(project: Project, one: Item, other: Item) -> bool:
    """Whether both wordings were accepted for one item, as when a person rewords what a job has built."""
    with project.store.reading() as db:
        accepted = accepted_hashes(db, project.name)
    first, second = (
        {key for key, spec_hash in accepted if spec_hash == each.spec_hash} for each in (one, other)
    )
    return not first.isdisjoint(second)


def receive(project: Project, incoming: Incoming, worked_on: str | None = None) -> Snapshot:
    """Merges the records in. The tree's own edit of a field wins, and none of it can be undone as an edit.

    `worked_on` is the key of an item whose work has just ended. It is safe to repeat.
    """
    marks = deepcopy(incoming.marks)
    if worked_on:
        marks.meta(worked_on).worked = time.time()
    return change(project, partial(_receive, incoming._replace(marks=marks)), undoable=False)


def _receive(incoming: Incoming, draft: Draft) -> None:
    project, state, marks = draft.reading.project, draft.branch_state, incoming.marks
    ours, their_items = draft.reading.items(), project.parse(marks.data).items
    theirs = dict(
        zip(keys_after(incoming.ledger.items, (marks.keys, their_items)), incoming.ledger.items, strict=True)
    )
    their_keys, latest = list(theirs), dict(zip(marks.keys, their_items, strict=True))
    # The job may be further than these records, and then its marks are about work that is yet to come.
    told = {key for key, item in theirs.items() if key in latest and latest[key].state is item.state}

    def is_news(key: str, their_key: str) -> bool:
        return their_key in told and marks.peek(their_key).worked > state.peek(key).worked

    def take(our: Item | None, their: Item) -> Take | None:
        key = state.keys[our.position - 1] if our else ""
        answered = (
            our and state_of(state, key, our) in WAITING and is_news(key, their_keys[their.position - 1])
        )
        stopped = our and state.peek(key).state == State.BLOCKED and their.state is State.PASSING
        return Take.STATE if answered else Take.NO_STATE if stopped else None

    def are_one(our: Item, their: Item) -> bool:
        key = state.keys[our.position - 1]
        same_key = key == their_keys[their.position - 1]
        return same_key or their.spec_hash in accepted_versions(draft.reading.db, project.name, key)

    ledger = merge_ledgers(
        incoming.base, draft.reading.ledger, incoming.ledger, take=take, are_one=are_one
    ).ledger
    keys = keys_after(
        ledger.items, (state.keys, draft.reading.ledger.items), (their_keys, incoming.ledger.items)
    )
    origins = keys_after(ledger.items, (their_keys, incoming.ledger.items), (keys, ledger.items))
    for key, origin, item in zip(keys, origins, ledger.items, strict=True):
        was = ours.get(key)
        moved = was is None or was.state is not item.state
        if origin in told and theirs[origin].state is item.state:
            stopped = (
                was and not moved and state_of(state, key, was) is State.BLOCKED and state.peek(key).note
            )
            settled = state.peek(key).flip and origin in marks.held and not marks.peek(origin).flip
            if moved or settled or (is_news(key, origin) and not stopped):
                _take_marks(state, key, marks, origin, item)
        elif moved:
            state.meta(key).enter(None, time.time())
        # Once a person's block has reached the job, its marks no longer tell of the pass that it committed.
        overruled = (
            origin in theirs
            and (theirs[origin].state, state_of(state, key, item)) == (State.PASSING, State.BLOCKED)
            and marks.peek(origin).worked > state.peek(key).worked
        )
        if is_news(key, origin) or overruled:
            meta = state.meta(key)
            meta.worked = marks.peek(origin).worked
            if theirs[origin].state is State.PASSING and item.state is not State.PASSING:
                # The commit says that it passes, and a person said otherwise. That is no regression.
                meta.reopened, meta.regressed = True, None
        if was != item and state.peek(key).ours:
            lost = lost_edits(state.peek(key), item)
            state.meta(key).ours = {
                name: edit for name, edit in state.peek(key).ours.items() if name not in lost
            }
    for key in ours.keys() - set(keys):
        state.metadata.pop(key, None)
        state.held.discard(key)
    draft.reading.ledger, state.keys = ledger, keys
    for name, (before, after) in incoming.notes.items():
        draft.rewrite_file(project.root / name, _merging(before, after))


def _merging(before: bytes, after: bytes) -> Callable[[bytes], bytes]:
    return lambda data: merge_notes(before, data, after)


def _take_marks(state: BranchState, key: str, marks: BranchState, origin: str, item: Item) -> None:
    ours, theirs = state.peek(key), marks.peek(origin)
    state.metadata[key] = replace(
        deepcopy(theirs),
        ours={name: edit for name, edit in ours.ours.items() if name != "state"},
        retired=sorted({*ours.retired, *theirs.retired} - ({item.spec_hash} - {*ours.retired})),
        worked=ours.worked,
        removed=None,
    )
    (state.held.add if origin in marks.held else state.held.discard)(key)
