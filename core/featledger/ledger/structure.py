"""Putting items into a ledger, taking them out, and giving one an earlier wording. Pure, like the writer."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from featledger.ledger.counts import update_counts
from featledger.ledger.editor import Editor
from featledger.ledger.item_edit import ItemEdit, edited_bytes
from featledger.ledger.jsontext import value_at
from featledger.ledger.placing import key_for, spot_for
from featledger.ledger.reader import Ledger, parse_ledger
from featledger.ledger.vocabulary import roles_of
from featledger.model.errors import LedgerError, WriteError
from featledger.model.items import Item

_WORDING_ROLES = ("title", "description", "steps", "command", "verification")


def restore_wording(ledger: Ledger, item: Item, earlier: Item) -> Ledger:
    """The status, the notes and every other field stay as they are now."""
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
    return [key for role in _WORDING_ROLES for key in roles.get(role, ())]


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
    update_counts(editor, grown, grown.items[index], None, grown.items[index].state)
    counted = _read_back(grown, editor, item, len(grown.items))
    return counted, counted.items[index]


def remove_item(ledger: Ledger, item: Item) -> Ledger:
    editor = Editor(ledger.document)
    update_counts(editor, ledger, item, item.state, None)
    editor.remove(ledger.places[item.position - 1].path)
    return _read_back(ledger, editor, item, len(ledger.items) - 1)


def _read_back(ledger: Ledger, editor: Editor, item: Item, count: int) -> Ledger:
    try:
        edited = parse_ledger(edited_bytes(ledger, editor), ledger.name)
    except LedgerError as error:
        raise WriteError(
            f"Editing {item.id} would leave {ledger.name} unreadable. It is unchanged. ({error})"
        ) from error
    if edited.document.value != editor.value or len(edited.items) != count:
        raise WriteError(f"Editing {item.id} would change more of {ledger.name}. It is unchanged.")
    return edited
