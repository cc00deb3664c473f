"""Writing a wording into an item's own fields, in the spellings and types that the ledger uses."""

import json
import re
from copy import deepcopy
from difflib import SequenceMatcher
from typing import Any

from featledger.ledger.blanks import Fields, blank, put, sample
from featledger.ledger.checks import command_member, read_checks
from featledger.ledger.counts import regroup
from featledger.ledger.editor import Editor
from featledger.ledger.fields import SLUG, as_text, read_dependencies, read_scope
from featledger.ledger.item_edit import ItemEdit, read_back
from featledger.ledger.jsontext import JsonPath, value_at
from featledger.ledger.reader import Ledger
from featledger.ledger.step_edit import write_steps
from featledger.ledger.vocabulary import fold, names, roles_of
from featledger.ledger.writer import set_command
from featledger.model.errors import UsageError
from featledger.model.items import Item
from featledger.model.wording import Wording

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,6})?")
_SUCCESSORS = names("superseded_by replaced_by split_into merged_into")
_WHY_NOT = {
    "steps": "A step would read as a command, or is part of one.",
    "command": "It is spread over several objects; edit those in the file.",
    "scope": "Give paths or globs without spaces, and a folder as src/.",
    "dependencies": "An id there cannot hold a space or a comma.",
}


def set_wording(ledger: Ledger, item: Item, wanted: Wording) -> Ledger:
    """Rewords an item. Only the fields that differ are touched, and it must read back as `wanted`."""
    edit = ItemEdit(ledger, item)
    fields = deepcopy(edit.fields)
    Rewording(ledger, fields, ledger.places[item.position - 1].id_prefix).write(Wording.of(edit.item), wanted)
    patch(edit.editor, edit.path, fields)
    edited = edit.finish()
    if wanted.command:
        edited = set_command(edited, item, wanted.command)
    _check(edited, Wording.of(edited.items[item.position - 1]), wanted)
    editor = Editor(edited.document)
    regroup(editor, ledger, edited, item.position)
    return read_back(edited, editor, [item])


def _check(ledger: Ledger, read: Wording, wanted: Wording) -> None:
    fits = {
        "description": read.description == wanted.description,
        "command": read.command == wanted.command,
        "steps": "\n".join(read.steps) == "\n".join(wanted.steps),  # a string holds them as lines
        "scope": len(set(read.scope)) == len(set(wanted.scope)),
        "dependencies": read.dependencies == wanted.dependencies,
    }
    for name in (name for name, fit in fits.items() if not fit):
        raise UsageError(f"{ledger.name} cannot hold the {name} as given. {_WHY_NOT.get(name, '')}".strip())


def set_successors(ledger: Ledger, item: Item, successors: list[Item]) -> Ledger:
    """Says in the file what took an item's place. With none, it takes that out again."""
    edit = ItemEdit(ledger, item)
    keys = [key for peer in edit.peers() for key in peer.fields]
    is_camel = any(re.search("[a-z][A-Z]", key) for key in keys) and not any("_" in key for key in keys)
    key = next(
        (key for key in keys if fold(key) in _SUCCESSORS), "supersededBy" if is_camel else "superseded_by"
    )
    pointers = [_id_as_written(one) or one.title for one in successors]
    like = sample([peer.fields for peer in edit.peers()], key)
    if not pointers:
        fields = {name: value for name, value in edit.fields.items() if name != key or not value}
    else:
        fields = edit.fields | {key: ", ".join(map(str, pointers)) if isinstance(like, str) else pointers}
    patch(edit.editor, edit.path, fields)
    return edit.finish()


def successors_of(item: Item) -> list[str]:
    """The ids, or else the titles, of what the file says took its place."""
    value: Any = next((value for key, value in item.fields.items() if fold(key) in _SUCCESSORS and value), [])
    return list(map(str, value)) if isinstance(value, list) else [str(value), *str(value).split(", ")]


def _id_as_written(item: Item) -> Any:
    values = (item.fields[key] for key in roles_of(item.fields).get("id", ()))
    return next((value for value in values if as_text(value) == item.own_id), item.own_id)


class Rewording:
    """Writes a wording into `fields` in place. It only removes a command; `set_command` writes one."""

    def __init__(self, ledger: Ledger, fields: Fields, id_prefix: str = "") -> None:
        self.ledger = ledger
        self.id_prefix = id_prefix
        self.fields = fields
        self.peers = [item.fields for item in ledger.items]

    def write(self, old: Wording, new: Wording) -> None:
        changed = old.differences(new)
        if "title" in changed or "description" in changed:
            self._texts(old, new)
        if old.command and not new.command:
            self._drop_command()
        if "steps" in changed:
            write_steps(self.fields, new.steps, self.peers)
        for role in ("category", "priority"):
            if role in changed:
                self._label(role, getattr(new, role))
        if "dependencies" in changed:
            self._dependencies(tuple(name.removeprefix(self.id_prefix) for name in new.dependencies))
        if "scope" in changed:
            self._scope(new.scope)

    def _own(self, role: str) -> tuple[str, ...]:
        return roles_of(self.fields).get(role, ())

    def _key(self, role: str) -> str:
        """The key for a role: the one read now, else an empty one, else the neighbours', else a new one."""
        filled = (key for key in self._own(role) if as_text(self.fields[key]))
        theirs = (key for peer in self.peers for key in roles_of(peer).get(role, ()))
        return next(filled, None) or next(iter(self._own(role)), None) or next(theirs, role)

    def _like(self, key: str) -> Any:
        return self.fields.get(key) or sample([*self.peers, self.fields], key)

    def _put(self, key: str, value: Any) -> None:
        put(self.fields, key, value, self.peers)

    def _texts(self, old: Wording, new: Wording) -> None:
        texts = {key: as_text(self.fields[key]) for key in self._own("title")}
        title_key = next((key for key, text in texts.items() if text and not SLUG.fullmatch(text)), None)
        has_description = any(as_text(self.fields[key]) for key in self._own("description"))
        if has_description or new.title or not title_key:
            self._text(self._key("description"), new.description)
        if title_key:
            self._text(title_key, new.title or new.description)
        elif new.title:
            theirs = (key for peer in self.peers for key in roles_of(peer).get("title", ()))
            self._text(
                next(key for key in (*texts, *theirs, "title", "summary") if not texts.get(key)), new.title
            )

    def _text(self, key: str, text: str) -> None:
        held = self.fields.get(key)
        if as_text(held) == text:
            return
        if held and isinstance(held, dict):
            raise UsageError(
                f'Its "{key}" is an object, which this would flatten. Edit it in {self.ledger.name}.'
            )
        self._put(key, text.split("\n") if isinstance(held, list) else text)

    def _drop_command(self) -> None:
        if key := read_checks(self.fields, roles_of(self.fields)).command_key:
            held = self.fields[key]
            if isinstance(held, dict) and (member := command_member(held)):
                held[member] = blank(held[member])
            elif not any(isinstance(part, dict) for part in held):
                self.fields[key] = blank(held)

    def _label(self, role: str, text: str) -> None:
        key = self._key(role)
        like = self._like(key)
        if type(like) not in (int, float):
            if text or key in self.fields:
                self._put(key, text.splitlines() if isinstance(like, list) else text)
        elif _NUMBER.fullmatch(text):
            self._put(key, json.loads(text))
        elif text and role == "priority":
            raise UsageError(
                f"Priorities in {self.ledger.name} are numbers, such as {like}; {text!r} is not."
            )
        else:
            self._put(key, text or None)

    def _dependencies(self, ids: tuple[str, ...]) -> None:
        key = next(iter(self._own("dependencies")), None) or self._key("dependencies")
        held, like = self.fields.get(key), self._like(key)
        if isinstance(like, str):
            self._put(key, ("," if "," in like and ", " not in like else ", ").join(ids))
            return
        model = like[0] if like and isinstance(like, list) else like
        present = held if isinstance(held, list) else [held]
        known = {item.own_id: _id_as_written(item) for item in self.ledger.items}
        if self.id_prefix:
            own = (
                place.fields.get("id") for place in self.ledger.places if place.id_prefix == self.id_prefix
            )
            known = {as_text(value): value for value in own}
        kept = {name: part for part in present for name in read_dependencies([part])}

        def written(name: str) -> Any:
            kind = model.get("id") if isinstance(model, dict) else model
            value = name if isinstance(kind, str) else known.get(name, name)
            value = int(name) if type(kind) is int and name.isdecimal() and str(int(name)) == name else value
            return blank(model) | {"id": value} if isinstance(model, dict) else value

        parts = [kept[name] if name in kept else written(name) for name in ids]
        is_single = like is not None and not isinstance(like, list) and len(parts) < 2
        self._put(key, next(iter(parts), None) if is_single else parts)

    def _scope(self, paths: tuple[str, ...]) -> None:
        def paths_in(value: Any) -> tuple[str, ...]:
            return read_scope({"scope": value}, {"scope": ("scope",)})

        keys = [key for key in self._own("scope") if paths_in(self.fields[key])]
        theirs = (
            key for peer in self.peers for key in roles_of(peer).get("scope", ()) if paths_in(peer[key])
        )
        free = (
            key
            for key in (*theirs, *self._own("scope"), "scope", "paths", "globs")
            if not self.fields.get(key)
        )
        keys = keys or [next(free, "allowed_paths")]
        added = [path for path in paths if not any(path in paths_in(self.fields.get(key)) for key in keys)]
        for key in keys:
            held = self.fields.get(key) or []
            # As written, since a path may carry a remark such as "(new)".
            parts = held if isinstance(held, list) else re.split(r",\s|\n", held)
            read = paths_in(held) if len(paths_in(held)) == len(parts) else parts
            written = [part for part, path in zip(parts, read, strict=True) if path in paths] + added
            if written != parts:
                self._put(key, ", ".join(written) if isinstance(self._like(key), str) else written)
            added = []


def patch(editor: Editor, path: JsonPath, new: Any) -> None:
    old = value_at(editor.value, path)
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() & new.keys():
        _patch_object(editor, path, old, new)
    elif isinstance(old, list) and isinstance(new, list) and old and new:
        _patch_list(editor, path, old, new)
    else:
        editor.set(path, new)


def _patch_object(editor: Editor, path: JsonPath, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        editor.remove((*path, key))
    for index, (key, value) in enumerate(new.items()):
        if key not in old:
            editor.insert(path, index, value, key)
        elif old[key] == [] and value and len(new) > 1:
            # An empty list shows no layout of its own; put in afresh, it takes its object's.
            editor.remove((*path, key))
            editor.insert(path, index, value, key)
        else:
            patch(editor, (*path, key), value)


def _patch_list(editor: Editor, path: JsonPath, old: list[Any], new: list[Any]) -> None:
    matcher = SequenceMatcher(None, list(map(json.dumps, old)), list(map(json.dumps, new)), autojunk=False)
    for _, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        for index, value in enumerate(new[new_start:new_end], start):
            if index < end:
                patch(editor, (*path, index), value)
            else:
                editor.insert(path, index, value)
        for index in reversed(range(start + new_end - new_start, end)):
            editor.remove((*path, index))
