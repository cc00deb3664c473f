"""Where an item goes when it is put into a ledger: at its position, in the list that it came from."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from featledger.ledger.jsontext import JsonPath, value_at
from featledger.ledger.reader import Ledger
from featledger.ledger.shape import empty_list_path
from featledger.model.items import Item


class Spot(NamedTuple):
    holder: JsonPath  # of a list or a map
    at: int  # among its members


def spot_for(ledger: Ledger, item: Item) -> Spot:
    if not ledger.items:
        return Spot(empty_list_path(ledger.document.value), 0)
    everyone = range(len(ledger.items))
    in_group = [index for index in everyone if item.category and ledger.places[index].group == item.category]
    peers, wanted = in_group or everyone, item.position - 1
    before = [index for index in peers if index < wanted][-1:]
    after = [index for index in peers if index >= wanted][:1]
    if not in_group and (emptied := _emptied_list(ledger, item, before, after)) is not None:
        return Spot(emptied, 0)
    # At the border of two lists, the neighbour that it resembles decides.
    neighbour = max(before + after, key=lambda index: _likeness(item, ledger.items[index]))
    path = ledger.places[neighbour].path
    return Spot(path[:-1], _order(ledger.document.value, path)[-1] + (neighbour < wanted))


def key_for(item: Item, members: dict[str, Any], at: int) -> str:
    """A new item's key in a map: its id, or among numbered keys the one that is missing at that spot."""
    keys = list(members)
    fitting = [int(key) + 1 for key in keys[:at][-1:] if key.isdecimal()]
    fitting += [int(key) - 1 for key in keys[at:][:1] if key.isdecimal() and int(key)]
    numbers = [str(number) for number in (*fitting, *range(len(keys) + 1))]
    is_numbered = bool(keys) and all(key.isdecimal() or key.startswith(("_", "$")) for key in keys)
    names = numbers if is_numbered else [item.own_id or "", *numbers]
    return next(name for name in names if name and name not in members)


def _likeness(item: Item, other: Item) -> tuple[bool, int]:
    series, other_series = ((one.own_id or "").rstrip("0123456789") for one in (item, other))
    return series == other_series, -len(item.fields.keys() ^ other.fields.keys())


def _emptied_list(ledger: Ledger, item: Item, before: list[int], after: list[int]) -> JsonPath | None:
    """A group with no items that lies between the two neighbours, or one named after the item's category."""
    value = ledger.document.value
    low = _order(value, ledger.places[before[0]].path) if before else []
    high = _order(value, ledger.places[after[0]].path) if after else None
    holder = ledger.places[(before + after)[0]].path[:-1]
    for depth in range(len(holder)):
        for path in _empty_siblings(value, holder, depth):
            if path[depth] == item.category:
                return path
            # Beside a list at the top, an empty one may be anything: tags, notes, risks.
            is_group = depth < len(holder) - 1 and depth + isinstance(path[depth], int) > 0
            if is_group and low < (order := _order(value, path)) and (high is None or order < high):
                return path
    return None


def _empty_siblings(value: Any, holder: JsonPath, depth: int) -> Iterator[JsonPath]:
    """The empty collections whose path differs from `holder` only at `depth`."""
    parent = value_at(value, holder[:depth])
    for step in parent if isinstance(parent, dict) else range(len(parent)):
        path = (*holder[:depth], step, *holder[depth + 1 :])
        try:
            if value_at(value, path) in ([], {}):
                yield path
        except (LookupError, TypeError):
            continue


def _order(value: Any, path: JsonPath) -> list[int]:
    """The path as positions, so that two compare in file order."""
    return [
        step if isinstance(step, int) else list(value_at(value, path[:depth])).index(step)
        for depth, step in enumerate(path)
    ]
