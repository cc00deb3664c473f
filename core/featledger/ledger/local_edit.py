"""Reading a ledger at the cost of the few neighbouring items that an edit changed."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from featledger.ledger.jsontext import Document, JsonPath
from featledger.ledger.shape import Place, can_stand_in
from featledger.ledger.spans import decode_at, item_bounds, may_be_deep

_LONGEST = 50_000  # characters, from the first change to the last
_STRIDES = (65_536, 256, 1)


class LocalEdit(NamedTuple):
    document: Document
    places: dict[int, Place]  # of the changed items, by index
    bounds: Sequence[int]  # as `item_bounds` gives them


def read_local_edit(
    text: str, old: Document, places: Sequence[Place], bounds: Sequence[int] | None
) -> LocalEdit | None:
    """What a full reading of `text` would find. None unless only the insides of items differ from `old`."""
    start, stop = changed_stretch(old.text, text)
    growth = len(text) - len(old.text)
    if old.strict is not old.text or stop - start + abs(growth) > _LONGEST:
        return None
    # Finding the bounds takes long, and is in vain where items came or went.
    if old.text.count("{", start, stop) != text.count("{", start, stop + growth):
        return None
    bounds = bounds or item_bounds(old.text, places)
    if not bounds or (inside := bisect_right(bounds, start)) % 2 == 0:
        return None
    moved, changed, value, shift = list(bounds[: inside - 1]), {}, old.value, 0
    for index in range(inside // 2, len(places)):
        begin, end = bounds[2 * index : 2 * index + 2]
        moved.append(begin + shift)
        if not text.startswith(old.text[begin:end], begin + shift):
            if (read := _read_item(text, begin + shift, places[index])) is None:
                return None
            changed[index], shift = read[0], read[1] - end
            value = _with(value, places[index].path, read[0].fields)
        moved.append(end + shift)
        if end >= stop and shift == growth:
            moved += [bound + shift for bound in bounds[2 * index + 2 :]]
            return LocalEdit(Document(text, text, value), changed, moved)
        following = bounds[2 * index + 2] if index + 1 < len(places) else end
        if not text.startswith(old.text[end:following], end + shift):
            return None
    return None


def changed_stretch(old: str, new: str) -> tuple[int, int]:
    """The start and the end, in `old`, of what lies between the texts' common start and common end."""
    start, stop, growth = 0, len(old), len(new) - len(old)
    for stride in _STRIDES:
        while start + stride <= stop and new.startswith(old[start : start + stride], start):
            start += stride
    for stride in _STRIDES:
        while stop + min(growth, 0) - stride >= start and new.startswith(
            old[stop - stride : stop], stop - stride + growth
        ):
            stop -= stride
    return start, stop


def _read_item(text: str, start: int, place: Place) -> tuple[Place, int] | None:
    """The item that has taken this one's place, and where it ends."""
    try:
        fields, end = decode_at(text, start)
    except (ValueError, RecursionError):
        return None
    fits = can_stand_in(fields, place) and not may_be_deep(text[start:end])
    return (place._replace(fields=fields), end) if fits else None


def _with(value: Any, path: JsonPath, member: Any) -> Any:
    """A copy of the value with another member at this path. All else is shared."""
    if not path:
        return member
    copy = value.copy()
    copy[path[0]] = _with(value[path[0]], path[1:], member)
    return copy
