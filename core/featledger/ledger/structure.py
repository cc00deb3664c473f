"""Putting items into a ledger, taking them out, and giving one an earlier wording. Pure, like the writer."""

from collections.abc import Collection, Mapping
from itertools import takewhile
from typing import Any

from featledger.ledger.checks import CONFIRMED_KEY
from featledger.ledger.counts import StateChange, recount
from featledger.ledger.editor import Editor
from featledger.ledger.item_edit import ItemEdit
from featledger.ledger.jsontext import encode_like, value_at
from featledger.ledger.positions import key_for, spot_for
from featledger.ledger.reader import Ledger, parse_ledger
from featledger.ledger.vocabulary import roles_of
from featledger.model.errors import LedgerError, WriteError
from featledger.model.items import Item

_WORDING_ROLES = ("title", "description", "steps", "command", "verification", "cwd")


def restore_wording(ledger: Ledger, item: Item, earlier: Item) -> Ledger:
    """Gives the item its earlier wording and command. Its status and other fields stay as they are."""
    edit = ItemEdit(ledger, item)
    wanted = _wording_keys(earlier.fields)
    for key in wanted:
        if key in edit.fields:
            edit.set(key, earlier.fields[key])
        else:
            leading = set(takewhile(key.__ne__, earlier.fields))
            at = max((index for index, held in enumerate(edit.fields, 1) if held in leading), default=0)
            edit.editor.insert(edit.path, at, earlier.fields[key], key)
    for key in _wording_keys(edit.fields):
        if key not in wanted:
            edit.editor.remove((*edit.path, key))
    return edit.finish()


def _wording_keys(fields: Mapping[str, Any]) -> list[str]:
    roles = roles_of(fields)
    keys = [key for role in _WORDING_ROLES for key in roles.get(role, ())]
    return [*keys, CONFIRMED_KEY] if CONFIRMED_KEY in fields else keys


def insert_item(ledger: Ledger, item: Item) -> tuple[Ledger, Item]:
    """Puts the item's fields as near to its position as its group allows. Returns it as it then reads."""
    editor = Editor(ledger.document)
    holder, at = spot_for(ledger, item)
    members = value_at(editor.value, holder)
    key = key_for(item, members, at) if isinstance(members, dict) else None
    editor.insert(holder, at, dict(item.fields), key)
    path = (*holder, at if key is None else key)
    grown = _read_back(ledger, editor, item, len(ledger.items) + 1)
    index = [place.path for place in grown.places].index(path)
    editor = Editor(grown.document)
    recount(editor, grown, [StateChange(grown.items[index], None, grown.items[index].state)])
    counted = _read_back(grown, editor, item, len(grown.items))
    return counted, counted.items[index]


def remove_item(ledger: Ledger, item: Item) -> Ledger:
    editor = Editor(ledger.document)
    recount(editor, ledger, [StateChange(item, item.state, None)])
    editor.remove(ledger.places[item.position - 1].path)
    return _read_back(ledger, editor, item, len(ledger.items) - 1)


def reorder_items(ledger: Ledger, moved: Collection[int], steps: int) -> tuple[Ledger, list[int]]:
    """Moves the items at these indexes within their lists. Also returns the old index of each item."""
    editor, order = Editor(ledger.document), list(range(len(ledger.items)))
    for holder in {ledger.places[index].path[:-1] for index in moved}:
        slots = [index for index, place in enumerate(ledger.places) if place.path[:-1] == holder]
        shifted = _shifted(slots, moved, steps) if steps < 0 else _shifted(slots[::-1], moved, -steps)[::-1]
        members = value_at(editor.value, holder)
        at = {
            step: at for at, step in enumerate(members if isinstance(members, dict) else range(len(members)))
        }
        arranged = list(range(len(members)))
        for slot, index in zip(slots, shifted, strict=True):
            order[slot] = index
            arranged[at[ledger.places[slot].path[-1]]] = at[ledger.places[index].path[-1]]
        editor.rearrange(holder, arranged)
    return (_read_back(ledger, editor, ledger.items[min(moved)], len(order)) if moved else ledger), order


def _shifted(indexes: list[int], moved: Collection[int], steps: int) -> list[int]:
    """The indexes with those in `moved` shifted towards the front, keeping their order."""
    shifted, front = [index for index in indexes if index not in moved], 0
    for at, index in enumerate(indexes):
        if index in moved:
            front = max(at + steps, front) + 1
            shifted.insert(front - 1, index)
    return shifted


def _read_back(ledger: Ledger, editor: Editor, item: Item, count: int) -> Ledger:
    try:
        edited = parse_ledger(encode_like(ledger.data, editor.text), ledger.name)
    except LedgerError as error:
        raise WriteError(
            f"Editing {item.id} would leave {ledger.name} unreadable. It is unchanged. ({error})"
        ) from error
    if edited.document.value != editor.value or len(edited.items) != count:
        raise WriteError(f"Editing {item.id} would change more of {ledger.name}. It is unchanged.")
    return edited
