"""A version of the ledger, read at the cost of the items that differ from an earlier one."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain, count
from typing import Any, NamedTuple

from featledger.ledger.fields import read_item
from featledger.ledger.reader import Ledger, parse_ledger
from featledger.ledger.shape import MAX_ITEMS, Place, locate_items
from featledger.ledger.spans import decode_at, item_bounds, may_be_deep
from featledger.ledger.vocabulary import ITEM_LISTS, fold, roles_of
from featledger.model.items import Item
from featledger.model.pacing import paced
from featledger.model.regex import Regex

NAME = "The ledger"
_NEXT_OBJECT = Regex(r"[ \t\r\n]*+,[ \t\r\n]*+(?=\{)")
_STRING = r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_NUMBER = r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_KEY_OR_VALUE = Regex(rf"({_STRING}\s*+:)|({_STRING})|({_NUMBER})")
_MAX_FRAME = 20_000  # compiling a pattern for more costs more than parsing


class _Run(NamedTuple):
    """Neighbours in one array, or one member of a map."""

    frame: str  # the text since the run before
    place: Place  # of an item that once was in it
    texts: list[str]  # of each item; after the first, from the end of the one before
    items: list[Item]


class Version(NamedTuple):
    """Items are shared between versions, so their `position` and `category` may be out of date."""

    items: list[Item]
    runs: list[_Run]  # empty where the text cannot be cut up
    tail: str = ""


NOTHING = Version([], [])


def read_version(data: bytes, earlier: Version) -> Version:
    """Reads as `parse_ledger` does, and fails as it does."""
    if earlier.runs:
        with suppress(ValueError, RecursionError):
            return _reread(data.decode("utf-8-sig"), earlier)
    ledger = parse_ledger(data, NAME)
    # Comments, and items without a status, make the search for items depend on more than we compare.
    if ledger.document.strict is ledger.document.text and all(
        _has_status(item.fields) for item in ledger.items
    ):
        return _cut(ledger)
    return Version(list(ledger.items), [])


def _reread(text: str, earlier: Version) -> Version:
    """Raises ValueError unless only items, and plain values around them, differ."""
    runs, at = [], 0
    for run in earlier.runs:
        frame = _reread_frame(text, at, run.frame)
        texts, items, at = _reread_run(text, at + len(frame), run)
        runs.append(_Run(frame, run.place, texts, items))
    tail = _reread_frame(text, at, earlier.tail)
    items = list(chain.from_iterable(run.items for run in runs))
    if at + len(tail) != len(text) or len(items) > MAX_ITEMS:
        raise ValueError
    return Version(items, runs, tail)


def _reread_frame(text: str, at: int, frame: str) -> str:
    if text.startswith(frame, at):
        return frame
    if len(frame) < _MAX_FRAME and (match := re.compile(_any_values(frame)).match(text, at)):
        return match[0]
    raise ValueError


def _reread_run(text: str, at: int, run: _Run) -> tuple[list[str], list[Item], int]:
    texts: list[str] = []
    items: list[Item] = []
    indexes: dict[str, int] = {}
    in_array, expected = isinstance(run.place.path[-1], int), 0
    for _ in paced(count(), every=500):
        if expected < len(run.texts) and text.startswith(run.texts[expected], at):
            piece, item = run.texts[expected], run.items[expected]
        elif (comma := in_array and texts and _NEXT_OBJECT.match(text, at)) or not texts:
            fields, end = decode_at(text, comma.end() if comma else at)
            piece = text[at:end]
            indexes = indexes or dict(zip(run.texts, count()))
            if piece in indexes:
                expected = indexes[piece]
                item = run.items[expected]
            elif _fits(fields, run.place) and not may_be_deep(piece):
                item = read_item(run.place._replace(fields=fields), 0)
            else:
                raise ValueError
        else:
            break
        texts.append(piece)
        items.append(item)
        at, expected = at + len(piece), expected + 1
    return texts, items, at


def _fits(fields: Any, place: Place) -> bool:
    """Whether the search for items would find these fields in the place, and all else as before."""
    if not isinstance(fields, dict) or locate_items([fields]) != [Place((0,), fields, "")]:
        return False
    # Whether a map holds items depends on more of their keys.
    in_array = isinstance(place.path[-1], int)
    return _has_status(fields) and (in_array or _landmarks(fields) == _landmarks(place.fields))


def _has_status(fields: Mapping[str, Any]) -> bool:
    return not roles_of(fields).keys().isdisjoint(("status", "passes"))


def _landmarks(fields: dict[str, Any]) -> tuple[bool, bool]:
    return bool(locate_items([fields])), any(fold(key) in ITEM_LISTS for key in fields)


@lru_cache(maxsize=256)
def _any_values(frame: str) -> str:
    """A pattern for the text between items, with any dates and counts in its fields."""
    pattern, at = [], 0
    for token in _KEY_OR_VALUE.finditer(frame):
        if not token[1]:
            pattern += [re.escape(frame[at : token.start()]), _STRING if token[2] else _NUMBER]
            at = token.end()
    return "".join([*pattern, re.escape(frame[at:])])


def _cut(ledger: Ledger) -> Version:
    text, items = ledger.document.text, list(ledger.items)
    if (bounds := item_bounds(text, ledger.places)) is None:
        return Version(items, [])
    runs: list[_Run] = []
    at = 0
    for place, item, start, end in zip(ledger.places, items, bounds[::2], bounds[1::2], strict=True):
        if not runs or text[at:start].strip() != ",":
            runs.append(_Run(text[at:start], place, [], []))
            at = start
        runs[-1].texts.append(text[at:end])
        runs[-1].items.append(item)
        at = end
    return Version(items, runs, text[at:])
