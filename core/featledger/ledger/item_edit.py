"""Edits to the fields of one item, checked by reading the result back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from featledger.ledger.dialect import word_for
from featledger.ledger.editor import Editor
from featledger.ledger.fields import read_item
from featledger.ledger.jsontext import encode_like, parse_json, value_at
from featledger.ledger.reader import Ledger, after_local_edit
from featledger.ledger.shape import locate_items
from featledger.ledger.vocabulary import as_boolean, boolean_like, roles_of
from featledger.model.errors import WriteError
from featledger.model.items import Item
from featledger.model.records import replace

ABSENT = object()


class Habits:
    """The conventions of a ledger's items, learned once for any number of edits."""

    def __init__(self, ledger: Ledger) -> None:
        self._items = ledger.items
        self.word_for = cache(partial(word_for, ledger))
        self.key_for = cache(self._key_for)
        self.holds_lists = cache(self._holds_lists)

    def _key_for(self, role: str) -> str | None:
        return next((key for item in self._items for key in roles_of(item.fields).get(role, ())), None)

    def _holds_lists(self, key: str) -> bool:
        return any(isinstance(item.fields.get(key), list) for item in self._items)


class ItemEdit:
    def __init__(
        self, ledger: Ledger, item: Item, habits: Habits | None = None, part: Editor | None = None
    ) -> None:
        """Starts an edit. With `part`, an editor of this item alone, the caller grafts and skips `finish`."""
        self.ledger = ledger
        self.item = ledger.items[item.position - 1]
        self.habits = habits or Habits(ledger)
        self.path = () if part else ledger.places[item.position - 1].path
        self.editor = part or Editor(ledger.document)

    @property
    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = value_at(self.editor.value, self.path)
        return fields

    def peers(self) -> Iterator[Item]:
        """This item, then the others."""
        yield self.item
        yield from (peer for peer in self.ledger.items if peer is not self.item)

    def key_for(self, role: str) -> str | None:
        """What the ledger calls a field, if any item has it."""
        return next(iter(roles_of(self.item.fields).get(role, ())), None) or self.habits.key_for(role)

    def set(self, key: str, value: Any) -> None:
        self.editor.set((*self.path, key), value)

    def set_boolean(self, key: str, value: bool) -> None:
        """Writes a boolean in the form that is there: true, "true" or 1."""
        held = self.fields.get(key)
        if as_boolean(held) is not value:
            self.set(key, boolean_like(held, value))

    def clear(self, key: str, default: Any) -> None:
        """Empties a field as the other items do: by leaving it out, or with null, false or no text."""
        others = [peer.fields.get(key, ABSENT) for peer in self.peers()][1:]
        empty = Counter(value for value in others if value is ABSENT or value in (None, "", False))
        # With the last such field gone, the ledger would have nowhere to write next time.
        is_only_one = empty[ABSENT] == len(others)
        value = default if is_only_one or not empty else empty.most_common(1)[0][0]
        if value is ABSENT:
            self.editor.remove((*self.path, key))
        else:
            self.set(key, value)

    def finish(self) -> Ledger:
        return read_back(self.ledger, self.editor, [self.item])


def read_back(ledger: Ledger, editor: Editor, edited: Sequence[Item]) -> Ledger:
    data = encode_like(ledger.data, editor.text)
    if data == ledger.data:
        return ledger
    local = after_local_edit(data, ledger.name, ledger) if ledger.bounds else None
    if local and local.document.value == editor.value:
        return local
    document = parse_json(data, ledger.name)
    places = locate_items(document.value) or []
    same_items = [place.path for place in places] == [place.path for place in ledger.places]
    if document.value != editor.value or not same_items:
        raise WriteError(f"Editing {edited[0].id} would change more of {ledger.name}. It is unchanged.")
    items = list(ledger.items)
    for item in edited:
        items[item.position - 1] = read_item(places[item.position - 1], item.position)
    return replace(ledger, data=data, items=tuple(items), document=document, places=places, bounds=None)
