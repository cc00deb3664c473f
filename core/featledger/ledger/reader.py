"""Bytes in, a ledger out."""

from dataclasses import dataclass, field

from featledger.ledger.fields import read_item
from featledger.ledger.jsontext import Document, parse_json
from featledger.ledger.shape import MAX_ITEMS, Place, locate_items
from featledger.model.errors import LedgerError
from featledger.model.items import Item


@dataclass(frozen=True, slots=True)
class Ledger:
    data: bytes = field(repr=False)
    name: str
    items: tuple[Item, ...]
    document: Document = field(repr=False, compare=False)
    places: list[Place] = field(repr=False, compare=False)  # one for each item


def parse_ledger(data: bytes, name: str) -> Ledger:
    document = parse_json(data, name)
    places = locate_items(document.value)
    if places is None:
        raise LedgerError(
            f"{name} is not a feature ledger: it holds no list of items with a description or a status. "
            'Expected an array of objects, or one under a key such as "features".'
        )
    if len(places) > MAX_ITEMS:
        raise LedgerError(f"{name} has too many items: the limit is {MAX_ITEMS:,}.")
    items = tuple([read_item(place, position) for position, place in enumerate(places, 1)])
    return Ledger(data, name, items, document, places)
