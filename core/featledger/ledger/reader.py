"""Bytes in, a ledger out."""

import marshal
from dataclasses import field, replace
from typing import Any

from featledger.ledger.fields import read_item
from featledger.ledger.jsontext import Document, parse_json, value_at
from featledger.ledger.shape import MAX_ITEMS, Place, locate_items
from featledger.model.errors import LedgerError, NotALedger
from featledger.model.items import Item
from featledger.model.records import record

_KEPT = 3  # the version last seen, the one on disk and the one at HEAD are asked for again and again


@record
class Ledger:
    data: bytes = field(repr=False)
    name: str
    items: tuple[Item, ...]
    document: Document = field(repr=False, compare=False)
    places: list[Place] = field(repr=False, compare=False)  # one for each item


_recent: list[Ledger] = []  # latest first


def parse_cached(data: bytes, name: str) -> Ledger:
    """As `parse_ledger`, at no cost for recent bytes and at less for an edit of them."""
    recent = _recent[:]
    ledger = next((known for known in recent if known.data == data), None)
    ledger = ledger or parse_ledger(data, name, recent[0] if recent else None)
    _recent[:] = [ledger, *(known for known in recent if known is not ledger)][:_KEPT]
    return ledger if ledger.name == name else replace(ledger, name=name)


def parse_ledger(data: bytes, name: str, earlier: Ledger | None = None) -> Ledger:
    """Items that are in `earlier`, unchanged and in the same place, are shared with it."""
    document = parse_json(data, name)
    places = locate_items(document.value)
    if places is None:
        raise NotALedger(
            f"{name} is not a feature ledger: it holds no list of items with a description or a status. "
            'Expected an array of objects, or one under a key such as "features".'
        )
    if len(places) > MAX_ITEMS:
        raise LedgerError(f"{name} has too many items: the limit is {MAX_ITEMS:,}.")
    known, items = earlier.places if earlier else [], []
    for index, place in enumerate(places):
        if earlier and index < len(known) and _exactly(place) == _exactly(known[index]):
            items.append(earlier.items[index])
            # The new copy of its fields is let go, or each version would cost as much memory as the first.
            places[index] = known[index]
            value_at(document.value, place.path[:-1])[place.path[-1]] = known[index].fields
        else:
            items.append(read_item(place, index + 1))
    return Ledger(data, name, tuple(items), document, places)


def _exactly(place: tuple[Any, ...]) -> bytes:
    """`==` would take 1 for true, and ignore the order of keys. Version 2 writes values and nothing else."""
    return marshal.dumps(place[:], 2)
