"""A version of the ledger, read at the cost of the items that differ from an earlier one."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from featledger.ledger import parse_ledger
from featledger.ledger.fields import read_item
from featledger.ledger.jsontext import MAX_DEPTH, JsonPath, parse_json
from featledger.ledger.shape import MAX_ITEMS, Place, locate_items
from featledger.ledger.vocabulary import ITEM_LISTS, fold, roles_of
from featledger.model.items import Item

NAME = "The ledger"
_DECODE = json.JSONDecoder().raw_decode
_BETWEEN = re.compile(r"[\s,:]*+")
_STRING = r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_NUMBER = r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_KEY_OR_VALUE = re.compile(rf"({_STRING}\s*+:)|({_STRING})|({_NUMBER})")
_MAX_FRAME = 20_000  # compiling a pattern for more costs more than parsing


class Version(NamedTuple):
    items: list[Item]
    places: list[Place]
    pieces: list[str]  # the text, cut so that the odd pieces are the items; empty if it cannot be


NOTHING = Version([], [], [])


def read_version(data: bytes, earlier: Version) -> Version:
    """Reads as `parse_ledger` does, and fails as it does."""
    if earlier.pieces:
        with suppress(ValueError, RecursionError):
            if version := _edited_in_place(data.decode("utf-8-sig"), earlier):
                return version
    document = parse_json(data, NAME)
    places = locate_items(document.value)
    if places is None or len(places) > MAX_ITEMS:
        places = parse_ledger(data, NAME).places  # for its refusal
    items = [
        earlier.items[index]
        if index < len(earlier.places) and _same(place, earlier.places[index])
        else read_item(place, index + 1)
        for index, place in enumerate(places)
    ]
    return Version(items, places, _cut(document.text, places) if document.strict is document.text else [])


def _same(one: Place, other: Place) -> bool:
    return one == other and list(one.fields) == list(other.fields)


def _edited_in_place(text: str, earlier: Version) -> Version | None:
    """None unless every item is where it was. An item's category may lag behind its group's name."""
    items, places, pieces = earlier.items.copy(), earlier.places.copy(), earlier.pieces.copy()
    at = 0
    for number, piece in enumerate(earlier.pieces):
        if text.startswith(piece, at):
            at += len(piece)
            continue
        if number % 2:
            index = number // 2
            fields, end = _DECODE(text, at)
            if not _fits(fields, places[index]) or _may_be_deep(text, at, end):
                return None
            places[index] = places[index]._replace(fields=fields)
            items[index] = read_item(places[index], index + 1)
        elif len(piece) < _MAX_FRAME and (frame := re.compile(_any_values(piece)).match(text, at)):
            end = frame.end()
        else:
            return None
        pieces[number], at = text[at:end], end
    return Version(items, places, pieces) if at == len(text) else None


def _fits(fields: Any, place: Place) -> bool:
    """Whether putting these fields in the place leaves the search for items with the same result."""
    return (
        isinstance(fields, dict)
        and _landmarks(fields) == _landmarks(place.fields)
        and all(locate_items([member]) == [Place((0,), member, "")] for member in (fields, place.fields))
    )


def _landmarks(fields: dict[str, Any]) -> tuple[bool, list[str]]:
    roles = roles_of(fields)
    return "status" in roles or "passes" in roles, [key for key in fields if fold(key) in ITEM_LISTS]


def _may_be_deep(text: str, start: int, end: int) -> bool:
    return text.count("[", start, end) + text.count("{", start, end) > MAX_DEPTH // 2


@lru_cache(maxsize=256)
def _any_values(frame: str) -> str:
    """A pattern for the text between items, with any dates and counts in its fields."""
    pattern, at = [], 0
    for token in _KEY_OR_VALUE.finditer(frame):
        if not token[1]:
            pattern += [re.escape(frame[at : token.start()]), _STRING if token[2] else _NUMBER]
            at = token.end()
    return "".join([*pattern, re.escape(frame[at:])])


def _cut(text: str, places: list[Place]) -> list[str]:
    holders = {place.path[:length] for place in places for length in range(len(place.path))}
    spans = {path: span for path, *span in _spans(text, _skip(text, 0), (), holders)}
    edges = [0, *(edge for place in places for edge in spans[place.path]), len(text)]
    return [text[start:end] for start, end in pairwise(edges)] if edges == sorted(edges) else []


def _spans(
    text: str, start: int, path: JsonPath, holders: set[JsonPath]
) -> Iterator[tuple[JsonPath, int, int]]:
    """The members of a valid JSON value, down through the holders, and last the value itself."""
    if path not in holders or text[start] not in "[{":
        yield path, start, _DECODE(text, start)[1]
        return
    at, index = _skip(text, start + 1), 0
    while text[at] not in "]}":
        step, at = _DECODE(text, at) if text[start] == "{" else (index, at)
        for span in _spans(text, _skip(text, at), (*path, step), holders):
            yield span
        at, index = _skip(text, span[2]), index + 1
    yield path, start, at + 1


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at
