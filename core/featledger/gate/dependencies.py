"""Checking that the dependencies a person gives name items and form no cycle."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from featledger.gate.transaction import Draft
from featledger.model.errors import UnknownItem, UsageError
from featledger.model.items import State
from featledger.model.wording import Wording


def resolved(draft: Draft, wording: Wording, present: Collection[str] = ()) -> Wording:
    """The wording with each dependency spelled as its item's id. Those `present` are not checked."""
    ids = (name if name in present else _id_of(draft, name) for name in wording.dependencies)
    found = tuple(ids)
    return replace(wording, dependencies=found if found == present else tuple(dict.fromkeys(found)))


def _id_of(draft: Draft, name: str) -> str:
    try:
        item = draft.snapshot.find(name).item
    except UnknownItem as error:
        raise UnknownItem(f"It cannot depend on {name}: {error.message}") from error
    if item.own_id is None:
        raise UsageError(f"It cannot depend on {name}, which has no id. Its position may change.")
    return item.own_id


def refuse_cycles(draft: Draft, keys: Sequence[str]) -> None:
    """Raises if a dependency cycle runs through these items. One elsewhere is not this change's doing."""
    live = (item for item in draft.reading.ledger.items if item.state is not State.DEPRECATED)
    needs = {item.id: item.dependencies for item in live}
    for start in (draft.item(key).id for key in keys):
        reached_from: dict[str, str] = {}
        waiting = [start]
        for name in waiting:
            fresh = [other for other in needs.get(name, ()) if other not in reached_from]
            reached_from |= dict.fromkeys(fresh, name)
            waiting += fresh
        if start in reached_from:
            cycle = [start, reached_from[start]]
            while cycle[-1] != start:
                cycle.append(reached_from[cycle[-1]])
            raise UsageError(f"The dependencies would form a cycle: {' → '.join(reversed(cycle))}.")
