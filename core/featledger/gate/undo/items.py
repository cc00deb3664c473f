"""Taking our edits back out of the ledger: the old bytes if we were its last writer, else field by field."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from featledger.ledger.counts import StateChange, recount
from featledger.ledger.editor import Editor
from featledger.ledger.fields import read_item
from featledger.ledger.jsontext import JsonPath, encode_like, value_at
from featledger.ledger.reader import Ledger
from featledger.ledger.structure import insert_item, remove_item
from featledger.model.items import Item, State
from featledger.project import Project
from featledger.snapshot.observation import Observation
from featledger.store.branches import BranchState


class Side:
    """The ledger and its metadata at one moment."""

    def __init__(self, project: Project, branch_state: BranchState) -> None:
        self.branch_state = branch_state
        self.ledger = project.parse(branch_state.data)
        self.items = dict(zip(branch_state.keys, self.ledger.items, strict=True))

    def id(self, key: str) -> str:
        return self.items[key].id if key in self.items else "an item"

    def path(self, key: str) -> JsonPath:
        return self.ledger.places[self.items[key].position - 1].path

    def group(self, key: str) -> str | None:
        return self.ledger.places[self.items[key].position - 1].group if key in self.items else None

    def state(self, key: str) -> State | None:
        return (
            State(self.branch_state.peek(key).state or self.items[key].state) if key in self.items else None
        )

    def relies_on(self, key: str, spec_hash: str) -> bool:
        return (
            key in self.items
            and self.items[key].spec_hash == spec_hash
            and spec_hash not in self.branch_state.peek(key).retired
        )


def revert_items(reading: Observation, before: Side, after: Side, now: Side, clashes: list[str]) -> None:
    if now.branch_state.data == after.branch_state.data and now.branch_state.keys == after.branch_state.keys:
        reading.ledger, reading.branch_state.keys = before.ledger, list(before.branch_state.keys)
    elif before.branch_state.data != after.branch_state.data:
        _revert_fields(reading, before, after, now, clashes)
        _revert_order(reading, before, after, now, clashes)
        _revert_membership(reading, before, after, now, clashes)
        _revert_header(reading, before, after, now, clashes)


def _revert_fields(reading: Observation, before: Side, after: Side, now: Side, clashes: list[str]) -> None:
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
        moves += [StateChange(item, item.state, state)] if state is not item.state else []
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


def _revert_order(reading: Observation, before: Side, after: Side, now: Side, clashes: list[str]) -> None:
    """Swaps the items that we moved back again. Any that came since stay where they are."""
    sides = (before, after, now)
    common = {key for key in now.items if len({side.group(key) for side in sides}) == 1}
    was, ours = ([key for key in side.items if key in common] for side in (before, after))
    moved = {key for key, other in zip(was, ours, strict=True) if key != other}
    was, ours, slots = ([key for key in keys if key in moved] for keys in (was, ours, now.items))
    if slots == was:
        return
    swaps = [(now.path(slot), now.path(key)) for slot, key in zip(slots, was, strict=True)]
    if slots != ours or any(slot[:-1] != path[:-1] for slot, path in swaps):
        clashes.append("the order of the items has changed")
        return
    editor = Editor(reading.ledger.document)
    for holder in {slot[:-1] for slot, _ in swaps}:
        members = value_at(editor.value, holder)
        steps = members if isinstance(members, dict) else range(len(members))
        at = {(*holder, step): index for index, step in enumerate(steps)}
        comes_from = {at[slot]: at[path] for slot, path in swaps if slot in at}
        editor.rearrange(holder, [comes_from.get(index, index) for index in range(len(at))])
    _finish(reading, editor)
    returning = iter(was)
    reading.branch_state.keys = [next(returning) if key in moved else key for key in now.items]


def _revert_membership(
    reading: Observation, before: Side, after: Side, now: Side, clashes: list[str]
) -> None:
    """Removes the items that we added, restores those we removed, and regroups those we moved."""
    keys = reading.branch_state.keys
    taken_out: dict[str, Item] = {}
    changed = [
        key for key in before.items | after.items if after.group(key) != before.group(key) != now.group(key)
    ]
    for key in changed:
        if now.group(key) != after.group(key):
            clashes.append(f"{(after if key in after.items else now).id(key)} has been moved or removed")
        elif key in now.items:
            taken_out[key] = reading.ledger.items[keys.index(key)]
            reading.ledger = remove_item(reading.ledger, taken_out[key])
            keys.remove(key)
    for key in changed:
        if key not in before.items:
            clashes += _built_on(reading, key, after, now)
        elif key not in keys:
            item = before.items[key]
            if item.own_id and any(other.own_id == item.own_id for other in reading.ledger.items):
                clashes.append(f"the id {item.id} is now another item's")
            above = reversed(before.branch_state.keys[: item.position - 1])
            at = next((keys.index(other) + 1 for other in above if other in keys), 0)
            item = replace(item, position=at + 1, fields=taken_out.get(key, item).fields)
            reading.ledger, placed = insert_item(reading.ledger, item)
            keys.insert(placed.position - 1, key)


def _built_on(reading: Observation, key: str, after: Side, now: Side) -> Iterator[str]:
    """What others would lose with an item that we added."""
    for name in _differing(after.items[key].fields, now.items[key].fields):
        yield f"the field “{name}” of {now.id(key)} has changed"
    for item in reading.ledger.items:
        if now.items[key].own_id in item.dependencies:
            yield f"{item.id} now depends on {now.id(key)}"


def _revert_header(reading: Observation, before: Side, after: Side, now: Side, clashes: list[str]) -> None:
    """Reverts our edits outside the items. Counts were redone by now, so others' work stays counted."""
    old, ours, found, counted = (
        dict(_header(ledger)) for ledger in (before.ledger, after.ledger, now.ledger, reading.ledger)
    )
    editor = Editor(reading.ledger.document)
    for path in filter(ours.__contains__, old):
        if old[path] == ours[path] == found.get(path) != counted.get(path, old[path]):
            # A wrong count, which our change left alone and made right by chance.
            editor.set_source(path, Editor(now.ledger.document).source(path))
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


def _finish(reading: Observation, editor: Editor) -> None:
    reading.ledger = reading.project.parse(encode_like(reading.ledger.data, editor.text))
