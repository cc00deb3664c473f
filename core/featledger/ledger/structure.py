"""Putting items into a ledger, taking them out, and giving one an earlier wording. Pure, like the writer."""

from collections.abc import Mapping
from typing import Any

from featledger.ledger.counts import update_counts
from featledger.ledger.editor import Editor
from featledger.ledger.item_edit import ItemEdit, edited_bytes
from featledger.ledger.jsontext import JsonPath, value_at
from featledger.ledger.reader import Ledger, parse_ledger
from featledger.ledger.shape import empty_list_path
from featledger.ledger.vocabulary import roles_of
from featledger.model.errors import WriteError
from featledger.model.items import Item

_WORDING_ROLES = ("title", "description", "steps", "command", "verification")


def restore_wording(ledger: Ledger, item: Item, earlier: Item) -> Ledger:
    """The status, the notes and every other field stay as they are now."""
    edit = ItemEdit(ledger, item)
    wanted = _wording_keys(earlier.fields)
    for key in wanted:
        edit.set(key, earlier.fields[key])
    for key in _wording_keys(edit.fields):
        if key not in wanted:
            edit.editor.remove((*edit.path, key))
    return edit.finish()


def _wording_keys(fields: Mapping[str, Any]) -> list[str]:
    roles = roles_of(fields)
    return [key for role in _WORDING_ROLES for key in roles.get(role, ())]


def insert_item(ledger: Ledger, item: Item) -> tuple[Ledger, Item]:
    """Puts the item's fields as near to its position as its group allows. Returns it as it then reads."""
    editor = Editor(ledger.document)
    path = _place_for(ledger, item)
    if isinstance(path[-1], int):
        editor.insert(path[:-1], path[-1], dict(item.fields))
    else:
        editor.set(path, dict(item.fields))
    grown = _read_back(ledger, editor, item, len(ledger.items) + 1)
    index = [place.path for place in grown.places].index(path)
    editor = Editor(grown.document)
    update_counts(editor, grown, grown.items[index], None, grown.items[index].state)
    counted = _read_back(grown, editor, item, len(grown.items))
    return counted, counted.items[index]


def remove_item(ledger: Ledger, item: Item) -> Ledger:
    editor = Editor(ledger.document)
    update_counts(editor, ledger, item, item.state, None)
    editor.remove(ledger.places[item.position - 1].path)
    return _read_back(ledger, editor, item, len(ledger.items) - 1)


def _place_for(ledger: Ledger, item: Item) -> JsonPath:
    numbered = list(enumerate(ledger.places, 1))
    peers = [pair for pair in numbered if pair[1].group and pair[1].group == item.category] or numbered
    earlier = [place for position, place in peers if position < item.position]
    if peers:
        *steps, step = (earlier[-1] if earlier else peers[0][1]).path
        holder = tuple(steps)
    else:
        holder, step = empty_list_path(ledger.document.value), 0
    members = value_at(ledger.document.value, holder)
    if isinstance(members, list):
        return (*holder, int(step) + bool(earlier))
    names = (item.own_id, *map(str, range(len(members) + 1)))
    return (*holder, next(name for name in names if name and name not in members))


def _read_back(ledger: Ledger, editor: Editor, item: Item, count: int) -> Ledger:
    edited = parse_ledger(edited_bytes(ledger, editor), ledger.name)
    if edited.document.value != editor.value or len(edited.items) != count:
        raise WriteError(f"Editing {item.id} would change more of {ledger.name}. It is unchanged.")
    return edited
