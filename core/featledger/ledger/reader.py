"""Bytes in, a ledger out."""

import marshal
from codecs import BOM_UTF8
from collections.abc import Sequence
from typing import Any

from featledger.ledger.fields import read_item
from featledger.ledger.jsontext import MAX_BYTES, Document, parse_json, value_at
from featledger.ledger.shape import MAX_ITEMS, Place, locate_items
from featledger.model.errors import LedgerError, NotALedger
from featledger.model.gc_pause import collector_paused
from featledger.model.items import Item
from featledger.model.records import field, record, replace

_KEPT = 3  # the version last seen, the one on disk and the one at HEAD are asked for again and again


@record
class Ledger:
    data: bytes = field(repr=False)
    name: str
    items: tuple[Item, ...]
    document: Document = field(repr=False, compare=False)
    places: list[Place] = field(repr=False, compare=False)  # one for each item
    bounds: Sequence[int] | None = field(default=None, repr=False, compare=False)  # of the items, once known


_recent: list[Ledger] = []  # latest first


def parse_cached(data: bytes, name: str, edit_of: bytes | None = None) -> Ledger:
    """Parses like `parse_ledger`, reusing the work done for recent bytes or for an edit of them.

    New bytes are compared with `edit_of` if that is recent, and else with the latest.
    """
    recent = _recent[:]
    ledger = next((known for known in recent if known.data == data), None)
    if ledger is None:
        earlier = next((known for known in recent if known.data == edit_of), recent[0] if recent else None)
        ledger = parse_ledger(data, name, earlier)
    _recent[:] = [ledger, *(known for known in recent if known is not ledger)][:_KEPT]
    return ledger if ledger.name == name else replace(ledger, name=name)


@collector_paused()
def parse_ledger(data: bytes, name: str, earlier: Ledger | None = None) -> Ledger:
    """Parses a ledger. Items that are in `earlier`, unchanged and in place, are shared with it."""
    if earlier and (edited := after_local_edit(data, name, earlier)):
        return edited
    document = parse_json(data, name)
    places = locate_items(document.value)
    if places is None:
        raise NotALedger(
            f"{name} is not a feature ledger: it holds no list of items with a description or a status. "
            'Expected an array of objects, or one under a key such as "features".'
        )
    if len(places) > MAX_ITEMS:
        raise LedgerError(f"{name} has too many items: the limit is {MAX_ITEMS:,}.")
    items = _shared_items(document, places, earlier) if earlier else {}
    read = [items.get(at) or read_item(place, at + 1) for at, place in enumerate(places)]
    return Ledger(data, name, tuple(read), document, places)


def with_bounds(ledger: Ledger) -> Ledger:
    """The ledger with its items' bounds, which an edit and the reading of its result both need."""
    from featledger.ledger.spans import item_bounds

    return replace(ledger, bounds=ledger.bounds or item_bounds(ledger.document.strict, ledger.places))


def after_local_edit(data: bytes, name: str, earlier: Ledger) -> Ledger | None:
    """What `parse_ledger` would give, or None unless only the insides of a few neighbouring items differ."""
    from featledger.ledger.local_edit import read_local_edit  # late: most calls read one version

    try:
        text = data.removeprefix(BOM_UTF8).decode()
    except UnicodeDecodeError:
        return None
    edit = len(data) <= MAX_BYTES and read_local_edit(text, earlier.document, earlier.places, earlier.bounds)
    if not edit:
        return None
    items, places = list(earlier.items), earlier.places.copy()
    for at, place in edit.places.items():
        items[at], places[at] = read_item(place, at + 1), place
    return Ledger(data, name, tuple(items), edit.document, places, edit.bounds)


def _shared_items(document: Document, places: list[Place], earlier: Ledger) -> dict[int, Item]:
    """The unchanged items of `earlier` by index. Their fields are reused too, to save memory."""
    shared = {}
    for at, (new, old) in enumerate(zip(places, earlier.places, strict=False)):
        if _exactly(new) == _exactly(old):
            value_at(document.value, old.path[:-1])[old.path[-1]] = old.fields
            places[at], shared[at] = old, earlier.items[at]
    return shared


def _exactly(place: tuple[Any, ...]) -> bytes:
    """An item as bytes to compare, since `==` takes 1 for true. Version 2 writes only the values."""
    return marshal.dumps(place[:], 2)
