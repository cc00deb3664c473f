"""What differs between two versions of the ledger, in plain values that the cache can hold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from featledger.ledger.match import match_items
from featledger.ledger.rewording import rewordings
from featledger.model.events import EventKind
from featledger.model.items import Item, State
from featledger.model.pacing import paced
from featledger.model.records import replace

_ENTERING = {
    State.PASSING: EventKind.PASSED,
    State.ACTIVE: EventKind.STARTED,
    State.BLOCKED: EventKind.BLOCKED,
    State.DEPRECATED: EventKind.DEPRECATED,
}


class Step(NamedTuple):
    """An item's `Event` as the cache holds it: two versions know no commit and no lineage."""

    kind: str
    at: int  # the item's index in the new version; in the old one if it was removed
    id: str
    title: str
    changes: Sequence[Sequence[str]]  # field, old, new


class Delta(NamedTuple):
    old_of: list[int | None] | None  # None where each item has the index that it had
    steps: list[Step]
    total: int
    passing: int
    active: list[int]
    replaced: bool
    related: bool  # some item kept its wording


def compare(old: Sequence[Item], new: Sequence[Item]) -> Delta:
    match = match_items(old, new)
    steps, related = [], False
    for index, (item, was) in enumerate(zip(paced(new, every=500), match.old_of, strict=True)):
        before = None if was is None else old[was]
        if before is not item:
            steps += [_step(kind, index, item, how) for kind, how in _item_events(before, item)]
        related = related or (before is not None and before.description == item.description)
    for index in match.removed:
        item = old[index]
        changes = [("description", item.description, ""), ("status", item.status_word, "")]
        steps.append(_step(EventKind.REMOVED, index, item, changes))
    states, active = [item.state for item in new], State.ACTIVE
    return Delta(
        None if match.old_of == list(range(len(new))) else match.old_of,
        steps,
        len(new),
        states.count(State.PASSING),
        [index for index, state in enumerate(states) if state is active],
        match.replaced,
        related,
    )


def _step(kind: EventKind, index: int, item: Item, changes: Sequence[Sequence[str]]) -> Step:
    return Step(kind, index, replace(item, position=index + 1).id, item.title, changes)


def _item_events(old: Item | None, new: Item) -> Iterator[tuple[EventKind, list[tuple[str, str, str]]]]:
    status = [("status", old.status_word if old else "", new.status_word)]
    if old is None:
        yield EventKind.BORN_PASSING if new.state is State.PASSING else EventKind.ADDED, status
        if new.state is not State.PASSING and new.state in _ENTERING:
            yield _ENTERING[new.state], status
        return
    if old.state is not new.state:
        if old.state is State.PASSING and new.state is not State.DEPRECATED:
            yield EventKind.REGRESSION, status
        elif new.state in _ENTERING:
            yield _ENTERING[new.state], status
    if changes := [(change.field, change.old, change.new) for change in rewordings(old, new)]:
        passed = new.state is State.PASSING and old.state is not State.PASSING
        yield EventKind.REWORDED_ON_PASS if passed else EventKind.REWORDED, changes
