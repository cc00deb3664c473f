"""Taking our edits back out of the ledger: the old bytes if we were its last writer, else field by field."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from featledger.ledger import Ledger, insert_item, remove_item
from featledger.ledger.counts import Move, recount
from featledger.ledger.editor import Editor
from featledger.ledger.fields import read_item
from featledger.ledger.item_edit import edited_bytes
from featledger.ledger.jsontext import JsonPath, value_at
from featledger.model.items import State
from featledger.snapshot.observe import Reading
from featledger.snapshot.project import Project
from featledger.store.memory import Memory


class Side:
    """The ledger and its marks at one moment."""

    def __init__(self, project: Project, memory: Memory) -> None:
        self.memory = memory
        self.ledger = project.parse(memory.data)
        self.items = dict(zip(memory.keys, self.ledger.items, strict=True))

    def id(self, key: str) -> str:
        return self.items[key].id if key in self.items else "an item"

    def path(self, key: str) -> JsonPath:
        return self.ledger.places[self.items[key].position - 1].path

    def state(self, key: str) -> State | None:
        return State(self.memory.peek(key).state or self.items[key].state) if key in self.items else None

    def relies_on(self, key: str, exam: str) -> bool:
        return (
            key in self.items and self.items[key].exam == exam and exam not in self.memory.peek(key).retired
        )


def revert_items(reading: Reading, before: Side, after: Side, now: Side, clashes: list[str]) -> None:
    if now.memory.data == after.memory.data and now.memory.keys == after.memory.keys:
        reading.ledger, reading.memory.keys = before.ledger, list(before.memory.keys)
    elif before.memory.data != after.memory.data:
        _revert_fields(reading, before, after, now, clashes)
        _revert_order(reading, before, after, now, clashes)
        _take_out_added(reading, before, after, now, clashes)
        _put_back_removed(reading, before, after, now)
        _revert_header(reading, before, after, now, clashes)


def _revert_fields(reading: Reading, before: Side, after: Side, now: Side, clashes: list[str]) -> None:
    editor, parts, moves = Editor(now.ledger.document), {}, []
    for key in filter(after.items.__contains__, before.items):
        old, ours = before.items[key].fields, after.items[key].fields
        if not (names := _differing(old, ours)):
            continue
        if key not in now.items:
            clashes.append(f"{after.id(key)} is now removed")
            continue
        item = now.items[key]
        part = parts[now.path(key)] = editor.part(now.path(key))
        for name in names:
            if _text(item.fields, name) == _text(ours, name):
                _put_field(part, name, old)
            elif _text(item.fields, name) != _text(old, name):
                clashes.append(f"the field “{name}” of {item.id} has changed")
        state = read_item(
            now.ledger.places[item.position - 1]._replace(fields=part.value), item.position
        ).state
        moves += [Move(item, item.state, state)] if state is not item.state else []
    editor.graft(parts)
    recount(editor, now.ledger, moves)
    _finish(reading, editor)


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    return [] if old == new else [name for name in {**old, **new} if _text(old, name) != _text(new, name)]


def _text(fields: Mapping[Any, Any], name: object) -> str | None:
    return json.dumps(fields[name]) if name in fields else None


def _put_field(part: Editor, name: str, old: Mapping[str, Any]) -> None:
    if name not in old:
        part.remove((name,))
    elif name in part.value:
        part.set((name,), old[name])
    else:
        leading = set(takewhile(name.__ne__, old))
        at = max((index for index, held in enumerate(part.value, 1) if held in leading), default=0)
        part.insert((), at, old[name], name)


def _revert_order(reading: Reading, before: Side, after: Side, now: Side, clashes: list[str]) -> None:
    """The items that we moved swap places again. Any that came since stay where they are."""
    common = before.items.keys() & after.items.keys() & now.items.keys()
    was, ours = ([key for key in side.items if key in common] for side in (before, after))
    moved = {key for key, other in zip(was, ours, strict=True) if key != other}
    was, ours, slots = ([key for key in keys if key in moved] for keys in (was, ours, now.items))
    if slots == was:
        return
    if slots != ours:
        clashes.append("the order of the items has changed")
        return
    editor = Editor(reading.ledger.document)
    swaps = [(now.path(slot), now.path(key)) for slot, key in zip(slots, was, strict=True)]
    # In a map of ids, an item's name moves with it.
    if all(isinstance(now.path(key)[-1], str) and before.path(key) == after.path(key) for key in moved):
        _move_members(editor, swaps)
    else:
        editor.graft({slot: editor.part(path) for slot, path in swaps})
    _finish(reading, editor)
    returning = iter(was)
    reading.memory.keys = [next(returning) if key in moved else key for key in now.items]


def _move_members(editor: Editor, swaps: list[tuple[JsonPath, JsonPath]]) -> None:
    places = [list(value_at(editor.value, slot[:-1])).index(slot[-1]) for slot, _ in swaps]
    for at, (_, path) in zip(places, swaps, strict=True):
        value, part = value_at(editor.value, path), editor.part(path)
        members = list(value_at(editor.value, path[:-1]))
        if members.index(path[-1]) != at:
            editor.remove(path)
            editor.insert(path[:-1], at, value, str(path[-1]))
            editor.graft({path: part})


def _take_out_added(reading: Reading, before: Side, after: Side, now: Side, clashes: list[str]) -> None:
    for key in after.items:
        if key in before.items or key not in now.items:
            continue
        names = _differing(after.items[key].fields, now.items[key].fields)
        clashes += [f"the field “{name}” of {now.id(key)} has changed" for name in names]
        reading.ledger = remove_item(reading.ledger, reading.ledger.items[reading.memory.keys.index(key)])
        reading.memory.keys.remove(key)


def _put_back_removed(reading: Reading, before: Side, after: Side, now: Side) -> None:
    keys = reading.memory.keys
    for key, item in before.items.items():
        if key not in after.items and key not in now.items:
            above = reversed(before.memory.keys[: item.position - 1])
            at = next((keys.index(other) + 1 for other in above if other in keys), 0)
            reading.ledger, placed = insert_item(reading.ledger, replace(item, position=at + 1))
            keys.insert(placed.position - 1, key)


def _revert_header(reading: Reading, before: Side, after: Side, now: Side, clashes: list[str]) -> None:
    """Counts have been worked out again by now, so that others' work stays counted."""
    old, ours, found, counted = (
        dict(_header(ledger)) for ledger in (before.ledger, after.ledger, now.ledger, reading.ledger)
    )
    editor = Editor(reading.ledger.document)
    for path in filter(ours.__contains__, old):
        if old[path] == ours[path] or found.get(path) == old[path]:
            continue
        if ours[path] == found.get(path) == counted.get(path):
            editor.set(path, old[path])
        elif isinstance(ours[path], str):
            clashes.append(f"the field “{path[-1]}” of {reading.ledger.name} has changed")
    _finish(reading, editor)


def _header(ledger: Ledger) -> Iterator[tuple[JsonPath, Any]]:
    """Every plain value that is no part of an item."""
    items = {place.path for place in ledger.places}
    waiting: list[tuple[JsonPath, Any]] = [((), ledger.document.value)]
    while waiting:
        path, value = waiting.pop()
        if not isinstance(value, dict | list):
            yield path, value
        elif path not in items:
            members = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += [((*path, step), member) for step, member in members]


def _finish(reading: Reading, editor: Editor) -> None:
    reading.ledger = reading.project.parse(edited_bytes(reading.ledger, editor))
