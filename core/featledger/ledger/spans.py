"""Where in a ledger's text its items are."""

import json
import re
from collections.abc import Iterator, Sequence

from featledger.ledger.jsontext import MAX_DEPTH, JsonPath
from featledger.ledger.shape import Place
from featledger.model.pacing import paced

decode_at = json.JSONDecoder().raw_decode
_BETWEEN = re.compile(r"[\s,:]*+")


def item_bounds(text: str, places: Sequence[Place]) -> list[int] | None:
    """Each item's start and end in strict JSON, in turn. None if a repeated key puts them out of order."""
    lists = {place.path[:-1] for place in places}
    holders = {path[:length] for path in lists for length in range(len(path) + 1)}
    spans = {span[0]: span for span in paced(_spans(text, _skip(text, 0), (), holders))}
    bounds = [bound for place in places for bound in spans[place.path][1:]]
    return bounds if bounds == sorted(bounds) else None


def may_be_deep(piece: str) -> bool:
    """Whether an item's text has enough brackets to break the limit on nesting."""
    return piece.count("[") + piece.count("{") > MAX_DEPTH // 2


def _spans(
    text: str, start: int, path: JsonPath, holders: set[JsonPath]
) -> Iterator[tuple[JsonPath, int, int]]:
    """The members of a valid JSON value, down through the holders, and last the value itself."""
    if path not in holders or text[start] not in "[{":
        yield path, start, decode_at(text, start)[1]
        return
    at, index, in_object = _skip(text, start + 1), 0, text[start] == "{"
    while text[at] not in "]}":
        step: str | int = index
        if in_object:
            step, key_end = decode_at(text, at)
            at = _skip(text, key_end)
        if (member := (*path, step)) in holders:
            for span in _spans(text, at, member, holders):
                yield span
        else:  # as the call would, which takes as long as decoding an item
            yield (span := (member, at, decode_at(text, at)[1]))
        at, index = _skip(text, span[2]), index + 1
    yield path, start, at + 1


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at
