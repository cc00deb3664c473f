"""The three-way merge of ledgers, item by item and field by field. It edits our text, so our bytes stay."""

import re
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

from featledger.ledger.counts import merged_count
from featledger.ledger.editor import Editor
from featledger.ledger.ids import next_free_id
from featledger.ledger.jsontext import JsonPath, encode_like
from featledger.ledger.match import match_items
from featledger.ledger.merge_values import Slot, ValueMerge, are_equal, filled, patch, skeleton
from featledger.ledger.reader import Ledger, parse_ledger
from featledger.ledger.vocabulary import roles_of
from featledger.model.errors import LedgerError
from featledger.model.items import Item

# These tell one state between them, so they come from one side together.
_STATE_ROLES = ("status", "passes", "active", "started", "blocked", "deprecated", "blocker", "evidence")
_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)


class Take(Enum):
    """What a caller that knows more than the three texts wants of their version of an item."""

    STATE = "their state, whatever ours is"
    NO_STATE = "all but their state"
    ITEM = "all of it, even if we removed it"
    NO_COMEBACK = "their edits, unless we removed it"


class Conflict(NamedTuple):
    where: str  # an item's id, or "" for the rest of the file
    what: str

    def __str__(self) -> str:
        return f"{self.where}: {self.what}" if self.where else self.what


LOST_COMMENT = Conflict("", "their edit of a comment cannot be placed")


class Merged(NamedTuple):
    ledger: Ledger
    conflicts: list[Conflict]


class _Versions(NamedTuple):
    base: Item | None
    ours: Item | None
    theirs: Item | None


def merge_ledgers(
    base: Ledger | None,
    ours: Ledger,
    theirs: Ledger,
    *,
    prefer_theirs: bool = False,
    take: Callable[[Item | None, Item], Take | None] | None = None,
    are_one: Callable[[Item, Item], bool] | None = None,
) -> Merged:
    """Gives our ledger with their changes since `base`. Each conflict is listed, and settled for one side.

    `take` and `are_one` get our item and theirs. `are_one` tells whether two added items that read
    differently are versions of one; otherwise both stay, and the losing side's gets a new id if need be.
    """
    if ours.data == theirs.data or (base and not take and base.data == theirs.data):
        return Merged(ours, [])
    merge = _Merge(base, ours, theirs, prefer_theirs)
    merged = merge.run(_identify(base, ours, theirs, are_one), take or (lambda *_: None))
    if merged is None:
        clash = Conflict("", "both sides changed the list, and one changed its layout")
        return Merged(theirs if prefer_theirs else ours, [clash])
    if base and base.data == ours.data and are_equal(merged.document.value, theirs.document.value):
        return Merged(theirs, merge.conflicts)
    before = _comments(base) if base else set()
    if (_comments(theirs) - before - _comments(merged)) or (before - _comments(theirs)) & _comments(merged):
        merge.conflicts.append(LOST_COMMENT)
    return Merged(merged, merge.conflicts)


def _identify(
    base: Ledger | None, ours: Ledger, theirs: Ledger, are_one: Callable[[Item, Item], bool] | None
) -> list[_Versions]:
    """Every item once, with its version on each side."""
    old = base.items if base else ()
    sides = [[*zip(match_items(old, each.items).old_of, each.items, strict=True)] for each in (ours, theirs)]
    our_kept, their_kept = ({at: item for at, item in side if at is not None} for side in sides)
    our_new, their_new = ([item for at, item in side if at is None] for side in sides)
    found = [_Versions(item, our_kept.get(at), their_kept.get(at)) for at, item in enumerate(old)]
    waiting: dict[tuple[str | None, str], list[Item]] = {}
    for item in our_new:
        waiting.setdefault((item.own_id, item.description), []).append(item)
    pairs = [(_first(waiting.get((item.own_id, item.description), [])), item) for item in their_new]
    left = [item for items in waiting.values() for item in items]
    for twin, item in pairs:
        if twin is None:
            twin = next(
                (each for each in left if _look_alike(each, item) or (are_one and are_one(each, item))), None
            )
            left = [each for each in left if each is not twin]
        found.append(_Versions(None, twin, item))
    return found + [_Versions(None, item, None) for item in left]


def _first(items: list[Item]) -> Item | None:
    return items.pop(0) if items else None


def _look_alike(ours: Item, theirs: Item) -> bool:
    return ours.title == theirs.title and (ours.own_id == theirs.own_id or ours.spec_hash == theirs.spec_hash)


class _Merge:
    def __init__(self, base: Ledger | None, ours: Ledger, theirs: Ledger, prefer_theirs: bool) -> None:
        self.base, self.ours, self.theirs, self.prefer_theirs = base, ours, theirs, prefer_theirs
        self.conflicts: list[Conflict] = []

    def run(self, items: list[_Versions], take: Callable[[Item | None, Item], Take | None]) -> Ledger | None:
        """The merged ledger, or None where its items would not read back."""
        fields: dict[Slot, dict[str, Any]] = {}
        for number, each in enumerate(items):
            wanted = take(each.ours, each.theirs) if each.theirs else None
            if (merged := self._item(each, wanted)) is not None:
                fields[Slot(number)] = merged
                if not (each.ours and each.theirs):
                    items[number] = each._replace(base=None)  # if it stays, it is as good as added
        keys = self._keep_ids_apart(items, fields)
        sides = (self.base, self.ours, self.theirs)
        base, ours, theirs = (
            skeleton(side, {v[n].position: Slot(at) for at, v in enumerate(items) if v[n]}, keys)  # type: ignore[union-attr]
            for n, side in enumerate(sides)
        )
        values = ValueMerge(self.prefer_theirs)
        layout = values.pruned(values.merge(base, ours, theirs), fields.keys())
        try:
            merged_ledger = self._written(items, fields, layout)
        except LedgerError:
            return None
        if len(merged_ledger.items) != len(fields):
            return None
        counted = self._recounted(merged_ledger, values)
        self.conflicts += [Conflict("", f"both sides changed {_named(path)}") for path in values.clashes]
        return counted

    def _item(self, versions: _Versions, wanted: Take | None) -> dict[str, Any] | None:
        """The item's merged fields, or None if it goes."""
        base, ours, theirs = versions
        if theirs and wanted is Take.ITEM:
            return dict(theirs.fields)
        if ours and theirs:
            return self._fields(base, ours, theirs, wanted)
        kept = ours or theirs
        if kept is None or base is None:
            return dict(kept.fields) if kept else None
        if are_equal(kept.fields, base.fields) or wanted is Take.NO_COMEBACK:
            return None
        self.conflicts.append(Conflict(kept.id, "one side removed it, and the other changed it"))
        return dict(kept.fields) if (kept is theirs) == self.prefer_theirs else None

    def _fields(self, base: Item | None, ours: Item, theirs: Item, wanted: Take | None) -> dict[str, Any]:
        old, our, their = (dict(item.fields) if item else {} for item in (base, ours, theirs))
        both_moved = ours.state is not theirs.state and (
            base is None or base.state not in (ours.state, theirs.state)
        )
        is_decided = wanted in (Take.STATE, Take.NO_STATE)
        if is_decided or both_moved:
            if not is_decided:
                self.conflicts.append(Conflict(ours.id, f"it is {ours.state} here, and {theirs.state} there"))
            wins = wanted is Take.STATE if is_decided else self.prefer_theirs
            loser = our if wins else their
            for key in {key for side in (old, our, their) for key in _state_keys(side)}:
                old.pop(key, None)
                old |= {key: loser[key]} if key in loser else {}
        values = ValueMerge(self.prefer_theirs)
        merged: dict[str, Any] = values.merge(old, our, their)
        self.conflicts += [Conflict(ours.id, f"both sides changed {_named(path)}") for path in values.clashes]
        return merged

    def _keep_ids_apart(self, items: list[_Versions], fields: dict[Slot, dict[str, Any]]) -> dict[Slot, str]:
        """Gives the losing side's new item another id where the winning side has used the same one."""
        winner, loser = (2, 1) if self.prefer_theirs else (1, 2)
        alive = [(slot, items[slot.number]) for slot in fields]
        own = {item.own_id for _, each in alive if (item := each[winner]) and not each[loser]} - {None}
        taken = {item.own_id or "" for each in items for item in each if item}
        keys, places = {}, (self.ours if self.prefer_theirs else self.theirs).places
        renamed: dict[str, str] = {}
        for slot, each in alive:
            if (item := each[loser]) and not each[winner] and item.own_id and item.own_id in own:
                self.conflicts.append(Conflict(item.id, "both sides added an item with this id"))
                keys[slot] = new = next_free_id(item.own_id, taken)
                taken.add(new)
                renamed[item.own_id] = new
                for key in roles_of(item.fields).get("id", ())[:1]:
                    written = new.removeprefix(places[item.position - 1].id_prefix)
                    fields[slot][key] = int(written) if type(item.fields[key]) is int else written
        for slot, each in alive if renamed else ():
            if (item := each[loser]) and (own_needs := renamed.keys() & item.dependencies):
                # Where the winning side names the id too, it means its own item.
                own_needs -= {*other.dependencies} if (other := each[winner]) else set()
                prefix = places[item.position - 1].id_prefix
                names = {old.removeprefix(prefix): renamed[old].removeprefix(prefix) for old in own_needs}
                for key in roles_of(fields[slot]).get("dependencies", ())[:1]:
                    fields[slot][key] = _repointed(fields[slot][key], names)
        return keys

    def _written(self, items: list[_Versions], fields: dict[Slot, dict[str, Any]], layout: Any) -> Ledger:
        editor, parts = Editor(self.ours.document), {}
        slots = {each.ours.position: Slot(at) for at, each in enumerate(items) if each.ours}
        for position, slot in slots.items():
            place = self.ours.places[position - 1]
            if slot in fields and not are_equal(place.fields, fields[slot]):
                parts[place.path] = part = editor.part(place.path)
                patch(part, (), place.fields, fields[slot], {})
        editor.graft(parts)
        patch(editor, (), skeleton(self.ours, slots, {}), layout, fields)
        written = self._parsed(editor)
        if not are_equal(written.document.value, filled(layout, fields)):
            raise LedgerError("The merged text does not read back.")
        return written

    def _recounted(self, merged: Ledger, values: ValueMerge) -> Ledger:
        """Puts right the header's counts that were right on both sides. Those are no conflicts."""
        editor = Editor(merged.document)
        for path in values.numbers:
            if (figure := merged_count(path, self.ours, self.theirs, merged)) is not None:
                values.clashes = [clash for clash in values.clashes if clash != path]
                editor.set_source(path, figure)
        return merged if editor.text == merged.document.text else self._parsed(editor)

    def _parsed(self, editor: Editor) -> Ledger:
        return parse_ledger(encode_like(self.ours.data, editor.text), self.ours.name)


def _repointed(needs: Any, names: dict[str, str]) -> Any:
    """A field of dependencies with these ids replaced, in the form that it has."""
    if isinstance(needs, list):
        return [_repointed(part, names) for part in needs]
    if isinstance(needs, dict):
        return {key: _repointed(part, names) if key == "id" else part for key, part in needs.items()}
    if isinstance(needs, str):
        return names.get(needs) or re.sub(r"[^\s,]+", lambda word: names.get(word[0], word[0]), needs)
    return int(names[str(needs)]) if type(needs) is int and str(needs) in names else needs


def _state_keys(fields: dict[str, Any]) -> list[str]:
    roles = roles_of(fields)
    return [key for role in _STATE_ROLES for key in roles.get(role, ())]


def _named(path: JsonPath) -> str:
    return ".".join(map(str, path)) or "the list"


def _comments(ledger: Ledger) -> set[str]:
    text, strict = ledger.document.text, ledger.document.strict
    if text is strict:
        return set()
    blanked = "".join(
        char if char != kept or char.isspace() else " " for char, kept in zip(text, strict, strict=True)
    )
    return {" ".join(each.rstrip(", ").split()) for each in _COMMENT.findall(blanked)}
