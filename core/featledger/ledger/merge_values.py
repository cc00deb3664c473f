"""The three-way merge of JSON values, and editing a text until it holds the result."""

import json
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from featledger.ledger.editor import Editor
from featledger.ledger.jsontext import JsonPath
from featledger.ledger.reader import Ledger
from featledger.ledger.vocabulary import fold, roles_of

ABSENT: Any = object()
_STAMP_NAME = re.compile(r"(?:last)?(?:updated?|modified)(?:at|on|date)?")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+Z?)?")


@dataclass(frozen=True)
class Slot:
    """Stands for one item, so that where it is can be merged apart from what it says."""

    number: int


def are_equal(one: Any, other: Any) -> bool:
    """Compared as text too, since 1 == True."""
    return one is other or (one == other and _text(one) == _text(other))


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=repr)


def skeleton(ledger: Ledger | None, slots: Mapping[int, Slot], keys: Mapping[Slot, str]) -> Any:
    """The document with its items as slots, by position. One with no slot is left out.

    `keys` renames the items that a map holds.
    """
    if ledger is None:
        return ABSENT
    at = {id(place.fields): slots.get(position, ABSENT) for position, place in enumerate(ledger.places, 1)}

    def walk(value: Any) -> Any:
        if isinstance(value, list):
            return [each for each in map(walk, value) if each is not ABSENT]
        if not isinstance(value, dict) or id(value) in at:
            return at.get(id(value), value)
        members = ((key, walk(member)) for key, member in value.items())
        return {
            keys.get(each, key) if isinstance(each, Slot) else key: each
            for key, each in members
            if each is not ABSENT
        }

    return walk(ledger.document.value)


def filled(value: Any, fields: Mapping[Slot, Any]) -> Any:
    if isinstance(value, dict):
        return {key: filled(member, fields) for key, member in value.items()}
    if isinstance(value, list):
        return [filled(member, fields) for member in value]
    return fields[value] if isinstance(value, Slot) else value


def _slots(value: Any) -> Iterator[Slot]:
    if isinstance(value, Slot):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _slots(member)


class ValueMerge:
    def __init__(self, prefer_theirs: bool) -> None:
        self._prefer_theirs = prefer_theirs
        self.clashes: list[JsonPath] = []
        self.numbers: list[JsonPath] = []  # those that both sides have, and at least one changed

    def merge(self, base: Any, ours: Any, theirs: Any, path: JsonPath = ()) -> Any:
        """The merged value. `ABSENT` stands for a missing one, on any side and in the result."""
        if are_equal(base, ours) and are_equal(base, theirs) and [*_slots(base)] == [*_slots(theirs)]:
            return ours
        if isinstance(ours, dict) and isinstance(theirs, dict):
            return self._members(base if isinstance(base, dict) else {}, ours, theirs, path)
        if isinstance(ours, list) and isinstance(theirs, list):
            old = base if isinstance(base, list) else []
            if any(True for side in (old, ours, theirs) for _ in _slots(side)) or _are_told_apart(
                old, ours, theirs
            ):
                named = self._members(*_by_name(old, ours, theirs), path, by_index=True)
                return list(named.values())
            if ours != theirs and old and ours[: len(old)] == old == theirs[: len(old)]:
                return ours + [each for each in theirs[len(old) :] if each not in ours[len(old) :]]
        if isinstance(ours, int | float) and isinstance(theirs, int | float):
            self.numbers.append(path)
        if are_equal(base, theirs) or are_equal(ours, theirs):
            return ours
        return theirs if are_equal(base, ours) else self._settle(base, ours, theirs, path)

    def _settle(self, base: Any, ours: Any, theirs: Any, path: JsonPath) -> Any:
        if ours is ABSENT or theirs is ABSENT:
            kept = theirs if ours is ABSENT else ours
            if {*_slots(kept)} - {*_slots(base)}:
                return kept  # a group that one side removed must hold the other's new items
        elif path and _is_stamp(path[-1], ours) and _is_stamp(path[-1], theirs):
            return max(ours, theirs)
        self.clashes.append(path)
        return theirs if self._prefer_theirs else ours

    def _members(
        self,
        base: dict[Any, Any],
        ours: dict[Any, Any],
        theirs: dict[Any, Any],
        path: JsonPath,
        by_index: bool = False,
    ) -> dict[Any, Any]:
        merged: dict[Any, Any] = {}
        for key in self._order([*base], [*ours], [*theirs], path, matters=by_index):
            old, our, their = (side.get(key, ABSENT) for side in (base, ours, theirs))
            if (
                value := self.merge(old, our, their, (*path, len(merged) if by_index else key))
            ) is not ABSENT:
                merged[key] = value
        return merged

    def _order(
        self, base: list[Any], ours: list[Any], theirs: list[Any], path: JsonPath, matters: bool
    ) -> list[Any]:
        """The keys of both sides, in the order of the side that changed it."""
        shared = {*base} & {*ours} & {*theirs}
        old, our, their = ([key for key in side if key in shared] for side in (base, ours, theirs))
        clash = matters and old != our != their != old
        if clash:
            self.clashes.append((*path, "order"))
        theirs_lead = their not in (old, our) and (our == old or (clash and self._prefer_theirs))
        return _interleaved(theirs, ours, {*base}) if theirs_lead else _interleaved(ours, theirs, {*base})

    def pruned(self, layout: Any, alive: Collection[Slot]) -> Any:
        """The layout with each living item once. Both sides may have moved one, each to another list."""
        left = set(alive)

        def stays(member: Any, path: JsonPath) -> bool:
            if not isinstance(member, Slot):
                return True
            if member in alive and member not in left:
                self.clashes.append((*path, "members"))
            is_first = member in left
            left.discard(member)
            return is_first

        def walk(value: Any, path: JsonPath) -> Any:
            if isinstance(value, dict):
                return {key: walk(each, (*path, key)) for key, each in value.items() if stays(each, path)}
            if isinstance(value, list):
                return [walk(each, (*path, at)) for at, each in enumerate(value) if stays(each, path)]
            return value

        return walk(layout, ())


def _is_stamp(key: str | int, value: Any) -> bool:
    """Whether it tells when something last changed, so that the later of two is the true one."""
    return isinstance(value, str) and bool(_STAMP_NAME.fullmatch(fold(str(key))) and _STAMP.fullmatch(value))


def _interleaved(lead: Sequence[Any], other: Sequence[Any], old: Collection[Any]) -> list[Any]:
    """Adds the keys that only `other` has, each after its neighbour and after what `lead` added there."""
    known, theirs = set(lead), set(other)
    after: dict[Any, list[Any]] = {}
    anchor = ABSENT
    for key in other:
        if key in known:
            anchor = key
        else:
            after.setdefault(anchor, []).append(key)
    order, waiting = [], after.get(ABSENT, [])
    for key in lead:
        if key in theirs or key in old:
            order += waiting
            waiting = after.get(key, [])
        order.append(key)
    return order + waiting


def _are_told_apart(*lists: list[Any]) -> bool:
    """Whether these are lists of objects that have ids, as subtasks do, or the same names on every side."""
    members = [each for side in lists for each in side]
    if not all(isinstance(each, dict) and _label(each) for each in members):
        return False
    return (
        all("id" in roles_of(each) for each in members) or len({(*map(_label, side),) for side in lists}) == 1
    )


def _by_name(*lists: list[Any]) -> tuple[dict[Any, Any], dict[Any, Any], dict[Any, Any]]:
    """Each list as a map, in which a group has one name on all sides: the first that its items had."""
    groups: dict[Slot, Hashable] = {}
    named: list[dict[Any, Any]] = []
    for side in lists:
        labels = [_label(member) for member in side]
        members: dict[Any, Any] = {}
        repeats: Counter[Hashable] = Counter()
        for member, label in zip(side, labels, strict=True):
            inner = [] if isinstance(member, Slot) else [*_slots(member)]
            if inner and not any((label, 1) in earlier for earlier in named):
                former = (groups[slot] for slot in inner if slot in groups and groups[slot] not in labels)
                label = next(former, label)
            repeats[label] += 1
            members[label, repeats[label]] = member
            groups = dict.fromkeys(inner, label) | groups if inner else groups
        named.append(members)
    return named[0], named[1], named[-1]


def _label(member: Any) -> Hashable:
    if isinstance(member, Slot):
        return member
    if not isinstance(member, dict):
        return "" if isinstance(member, list) else _text(member)
    roles = roles_of(member)
    return next(
        (_text(member[key]) for role in ("id", "title", "category") for key in roles.get(role, ())), ""
    )


def patch(editor: Editor, path: JsonPath, old: Any, new: Any, fields: Mapping[Slot, Any]) -> None:
    """Edits the value at `path` from `old` to `new`, touching only what differs."""
    if are_equal(old, new) and [*_slots(old)] == [*_slots(new)]:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        _patch_members(editor, path, old, new, fields, in_list=False)
    elif (
        isinstance(old, list)
        and isinstance(new, list)
        and (not path or (old and new) or any(_slots([old, new])))
    ):
        before, after, _ = _by_name(old, new)
        _patch_members(editor, path, before, after, fields, in_list=True)
    elif path:
        editor.set(path, filled(new, fields))


def _patch_members(
    editor: Editor,
    path: JsonPath,
    old: dict[Any, Any],
    new: dict[Any, Any],
    fields: Mapping[Slot, Any],
    in_list: bool,
) -> None:
    keys = list(old)
    for at, key in enumerate(keys):
        if key in new:
            patch(editor, (*path, at if in_list else key), old[key], new[key], fields)
    shared, places = [key for key in new if key in old], {key: at for at, key in enumerate(keys)}
    if shared != [key for key in keys if key in new]:
        moved = iter(shared)
        keys = [next(moved) if key in new else key for key in keys]
        editor.rearrange(path, [places[key] for key in keys])
    # Before any removal, so that a new member has a neighbour whose style it can copy.
    at = 0
    for key in new:
        if key in old:
            at = keys.index(key, at) + 1
        else:
            editor.insert(path, at, filled(new[key], fields), None if in_list else key)
            keys.insert(at, key)
            at += 1
    for at, key in reversed([*enumerate(keys)]):
        if key not in new:
            editor.remove((*path, at if in_list else key))
