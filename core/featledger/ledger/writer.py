"""Changing an item in the ledger's own words. Pure: the gate writes the result."""

from collections.abc import Iterator, Mapping
from typing import Any

from featledger.ledger.checks import CONFIRMED_KEY, command_member, is_unsure, read_checks
from featledger.ledger.counts import StateChange, recount
from featledger.ledger.editor import Editor
from featledger.ledger.fields import read_item
from featledger.ledger.item_edit import ABSENT, Habits, ItemEdit, read_back
from featledger.ledger.jsontext import JsonPath, value_at
from featledger.ledger.reader import Ledger, with_bounds
from featledger.ledger.status import status_keys
from featledger.ledger.vocabulary import as_boolean, fold, roles_of, state_of
from featledger.model.errors import UsageError
from featledger.model.items import Item, State
from featledger.model.text import shorten

# By key: the value before and after, each in a list that is empty where the field is absent.
FieldEdits = dict[str, list[list[Any]]]

# The states in which each boolean beside `passes` is true.
_FLAGS = {
    "active": (State.ACTIVE,),
    "started": (State.ACTIVE, State.PASSING),
    "blocked": (State.BLOCKED,),
}


def set_state(
    ledger: Ledger,
    item: Item,
    state: State,
    *,
    evidence: str | None = None,
    reason: str | None = None,
    word: str | None = None,
) -> Ledger:
    """Writes an item's state. One that the dialect has no word for is written as not started.

    `word` is an earlier `status_word` of the item, to put back if it means `state`.
    """
    edits = StateEdits(ledger)
    edits.set(item, state, evidence=evidence, reason=reason, word=word)
    return edits.finish()


class StateEdits:
    """`set_state` for many items, each at most once, with one pass over the text and one reading back."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = with_bounds(ledger)
        self._habits = Habits(ledger)
        self._editor = Editor(ledger.document)
        self._parts: dict[JsonPath, Editor] = {}
        self._moves: list[StateChange] = []

    def set(
        self, item: Item, state: State, *, evidence: str | None, reason: str | None, word: str | None
    ) -> Item:
        """Sets an item's state, and returns the item as it will read."""
        place = self._ledger.places[item.position - 1]
        assert place.path not in self._parts
        start = bounds[2 * item.position - 2] if (bounds := self._ledger.bounds) else None
        part = self._parts[place.path] = self._editor.part(place.path, start)
        edit = ItemEdit(self._ledger, item, self._habits, part)
        word_key, boolean_key = _status_keys(edit)
        if word_key is not None:
            edit.set(word_key, _word(edit, state, word))
        _write_booleans(edit, state, boolean_key, has_word=word_key is not None)
        if evidence:
            _write_evidence(edit, evidence, may_add=word_key is not None)
        _write_blocker(edit, state, reason)
        written = read_item(place._replace(fields=edit.fields), item.position)
        self._moves.append(StateChange(edit.item, edit.item.state, written.state))
        return written

    def finish(self) -> Ledger:
        self._editor.graft(self._parts)
        recount(self._editor, self._ledger, [move for move in self._moves if move.was is not move.now])
        return read_back(self._ledger, self._editor, [move.item for move in self._moves])


def block_edits(before: Item, after: Item) -> FieldEdits:
    """The fields that differ, and those about blocking, which unblocking clears even if they do not."""
    old, new, roles = before.fields, after.fields, roles_of(before.fields)
    cleared = (*roles.get("blocked", ()), *roles.get("blocker", ()))
    edits = {key: [_held(old, key), _held(new, key)] for key in (*old, *new)}
    return {key: edit for key, edit in edits.items() if edit[0] != edit[1] or key in cleared}


def revert_fields(ledger: Ledger, item: Item, edits: FieldEdits) -> Ledger:
    """Gives these fields their earlier values."""
    edit = ItemEdit(ledger, item)
    for key, (earlier, _) in edits.items():
        if earlier and _held(edit.fields, key) != earlier:
            edit.set(key, earlier[0])
        elif not earlier and key in edit.fields:
            edit.editor.remove((*edit.path, key))
    now = read_item(ledger.places[item.position - 1]._replace(fields=edit.fields), item.position).state
    if now is not edit.item.state:
        recount(edit.editor, ledger, [StateChange(edit.item, edit.item.state, now)])
    return edit.finish()


def are_intact(edits: FieldEdits, item: Item) -> bool:
    return all(_held(item.fields, key) == written for key, (_, written) in edits.items())


def _held(fields: Mapping[str, Any], key: str) -> list[Any]:
    return [fields[key]] if key in fields else []


def set_command(ledger: Ledger, item: Item, command: str) -> Ledger:
    """Writes the command to the first place where it reads back as one and loses no prose.

    One that could be prose is written as confirmed, so the caller must have asked a person.
    """
    command = command.strip()
    if ledger.items[item.position - 1].command == command:
        return ledger
    if ledger.items[item.position - 1].unsure == command:
        edit = ItemEdit(ledger, item)
        edit.set(CONFIRMED_KEY, command)
        return edit.finish()
    for path in _places_for_command(ItemEdit(ledger, item)):
        edit = ItemEdit(ledger, item)
        held = value_at(edit.fields, path[:-1]).get(path[-1])
        edit.editor.set((*edit.path, *path), [command] if isinstance(held, list) else command)
        if is_unsure(command):
            edit.set(CONFIRMED_KEY, command)
        elif CONFIRMED_KEY in edit.fields:
            edit.editor.remove((*edit.path, CONFIRMED_KEY))
        checks = read_checks(edit.fields, roles_of(edit.fields))
        if checks.command == command and set(checks.steps) >= set(edit.item.steps):
            return edit.finish()
    raise UsageError(
        f'"{shorten(command, 60)}" reads as prose, which is never run. '
        "If it is a command, wrap it: bash -c '...'"
    )


def set_note(ledger: Ledger, item: Item, text: str) -> Ledger:
    """Gives a new item its note, in the field and the type that the ledger has for notes."""
    edit = ItemEdit(ledger, item)
    key = edit.key_for("notes") or "notes"
    if not fold(key).startswith("note"):  # such as "completion_notes", which tell of the work
        key = "notes"
    edit.set(key, [text] if edit.habits.holds_lists(key) else text)
    return edit.finish()


def _status_keys(edit: ItemEdit) -> tuple[str | None, str | None]:
    """The keys to write the status to: the item's own, else its neighbours', else a new one."""
    for peer in edit.peers():
        keys = status_keys(peer.fields, roles_of(peer.fields))
        if any(keys) and not any(isinstance(edit.fields.get(key), list | dict) for key in keys if key):
            return keys
    roles = roles_of(edit.fields)
    for key in roles.get("passes", ()):
        if edit.fields[key] is None:
            return None, key
    free = (key for key in (*roles.get("status", ()), "status", "state") if not edit.fields.get(key))
    return next(free, "Status"), None


def _word(edit: ItemEdit, state: State, earlier: str | None) -> str:
    for word in (earlier, edit.item.status_word):
        if word and as_boolean(word) is None and state_of(word) is state:
            return word
    return edit.habits.word_for(state) or _word(edit, State.NOT_STARTED, earlier)


def _write_booleans(edit: ItemEdit, state: State, passes_key: str | None, has_word: bool) -> None:
    roles = roles_of(edit.fields)
    # Beside a word, the boolean is written only by a change that is about passing.
    about_passing = state in (State.PASSING, State.FAILING) or edit.item.state is State.PASSING
    if passes_key is not None and (about_passing or not has_word):
        edit.set_boolean(passes_key, state is State.PASSING)
    for role, states in _FLAGS.items():
        for key in roles.get(role, ()):
            if as_boolean(edit.fields[key]) is not None:
                edit.set_boolean(key, state in states)
    if state is State.DEPRECATED and not has_word:
        edit.set_boolean(edit.key_for("deprecated") or "deprecated", True)
    elif "deprecated" in roles and not has_word and as_boolean(edit.fields[roles["deprecated"][0]]):
        edit.clear(roles["deprecated"][0], default=ABSENT)


def _write_evidence(edit: ItemEdit, evidence: str, may_add: bool) -> None:
    key = edit.key_for("evidence") or ("evidence" if may_add else None)
    if key is None:
        return
    held, path = edit.fields.get(key), (*edit.path, key)
    if isinstance(held, list):
        if held[-1:] != [evidence]:
            edit.editor.insert(path, len(held), evidence)
    elif isinstance(held, dict):
        edit.editor.set((*path, "featledger"), evidence)
    else:
        in_lists = held is None and edit.habits.holds_lists(key)
        edit.set(key, [evidence] if in_lists else evidence)


def _write_blocker(edit: ItemEdit, state: State, reason: str | None) -> None:
    key = edit.key_for("blocker")
    if key is None and reason and _can_say_blocked(edit):
        is_camel = any(name[1:] != name[1:].lower() and name[:1].islower() for name in edit.fields)
        key = "blockedReason" if is_camel else "blocked_reason"
    held = edit.fields.get(key or "")
    if key is None or not isinstance(held, str | None):
        return
    if state is State.BLOCKED:
        if reason:
            edit.set(key, reason)
    elif held and (edit.item.state is State.BLOCKED or not _can_say_blocked(edit)):
        edit.clear(key, default=None)


def _can_say_blocked(edit: ItemEdit) -> bool:
    has_word = status_keys(edit.fields, roles_of(edit.fields))[0] is not None
    return has_word and edit.habits.word_for(State.BLOCKED) is not None


def _places_for_command(edit: ItemEdit) -> Iterator[JsonPath]:
    fields, roles = edit.fields, roles_of(edit.fields)
    if (own := read_checks(fields, roles).command_key) is not None:
        member = command_member(fields[own]) if isinstance(fields[own], dict) else None
        held = fields[own] if member is None else fields[own][member]
        # Objects in a list hold more than their commands.
        if isinstance(held, str) or (isinstance(held, list) and all(isinstance(part, str) for part in held)):
            yield (own,) if member is None else (own, member)
    in_use = (
        read_checks(peer.fields, roles_of(peer.fields)).command_key for peer in edit.peers() if peer.command
    )
    spelled = {fold(key): key for key in fields}
    usual = (
        next(in_use, None),
        edit.key_for("command"),
        "verification",
        "verification_command",
        "verify_command",
    )
    for name in filter(None, usual):
        key = spelled.get(fold(name), name)
        if not fields.get(key):
            yield (key,)
