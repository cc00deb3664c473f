"""Edits to the fields of one item, checked by reading the result back."""

import codecs
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from featledger.ledger.editor import Editor
from featledger.ledger.fields import read_item
from featledger.ledger.jsontext import parse_json, value_at
from featledger.ledger.reader import Ledger
from featledger.ledger.shape import locate_items
from featledger.ledger.vocabulary import as_boolean, roles_of
from featledger.model.errors import WriteError
from featledger.model.items import Item

ABSENT = object()


def edited_bytes(ledger: Ledger, editor: Editor) -> bytes:
    return editor.text.encode("utf-8-sig" if ledger.data.startswith(codecs.BOM_UTF8) else "utf-8")


class ItemEdit:
    def __init__(self, ledger: Ledger, item: Item) -> None:
        self.ledger = ledger
        self.item = ledger.items[item.position - 1]
        self.path = ledger.places[item.position - 1].path
        self.editor = Editor(ledger.document)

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
        return next((key for peer in self.peers() for key in roles_of(peer.fields).get(role, ())), None)

    def set(self, key: str, value: Any) -> None:
        self.editor.set((*self.path, key), value)

    def set_boolean(self, key: str, value: bool) -> None:
        """As true, "true" or 1, whichever is there."""
        held = self.fields.get(key)
        if as_boolean(held) is value:
            return
        if as_boolean(held) is None or isinstance(held, bool):
            self.set(key, value)
        elif not isinstance(held, str):
            self.set(key, int(value))
        elif held.isdigit():
            self.set(key, str(int(value)))
        else:
            text = str(value)
            self.set(key, text.upper() if held.isupper() else text if held.istitle() else text.lower())

    def clear(self, key: str, default: Any) -> None:
        """Empty a field as the other items do: by leaving it out, or with null, false or no text."""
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
        ledger, index = self.ledger, self.item.position - 1
        data = edited_bytes(ledger, self.editor)
        if data == ledger.data:
            return ledger
        document = parse_json(data, ledger.name)
        places = locate_items(document.value) or []
        same_items = [place.path for place in places] == [place.path for place in ledger.places]
        if document.value != self.editor.value or not same_items:
            raise WriteError(f"Editing {self.item.id} would change more of {ledger.name}. It is unchanged.")
        items = (*ledger.items[:index], read_item(places[index], index + 1), *ledger.items[index + 1 :])
        return replace(ledger, data=data, items=items, document=document, places=places)
