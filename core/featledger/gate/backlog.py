"""Changing the backlog. Entries are found again by their text, since the agent may append meanwhile."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from featledger.gate.note_files import change_note, note_path
from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change
from featledger.ledger.priorities import LOWEST, priority_for
from featledger.model.agent_detection import agent_marker
from featledger.model.errors import UsageError
from featledger.model.items import Item
from featledger.model.notes import BacklogEntry
from featledger.model.secrets import mask
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.notes import remarks
from featledger.notes.backlog import new_entry
from featledger.notes.backlog.bodies import reword_entry
from featledger.notes.backlog.entry_edit import add_remark, find_again
from featledger.notes.backlog.reader import parse_for_editing
from featledger.notes.backlog.triage import draft_wording
from featledger.notes.find import find_backlog
from featledger.project import Project

_POINTER_LENGTH = 80


def add(project: Project, texts: Sequence[str], bodies: Sequence[Sequence[str]] = ()) -> list[BacklogEntry]:
    added: list[BacklogEntry] = []
    texts = list(map(mask, texts))

    def edit(data: bytes, name: str) -> bytes:
        data, added[:] = new_entry.add(data, name, texts, bodies)
        return data

    if texts:
        _change(project, f"add {_named(texts)} to the backlog", edit)
    return added


def done(project: Project, entries: Sequence[BacklogEntry]) -> None:
    _remark_on(project, "tick off", entries, remarks.DONE)


def drop(project: Project, entries: Sequence[BacklogEntry], reason: str) -> None:
    require_person("drop a backlog entry")
    words = _required(reason, "Give a reason, or the agent may file it again.")
    _remark_on(project, "drop", entries, f"{remarks.DROPPED} {words}")


def answer(project: Project, entry: BacklogEntry, text: str) -> None:
    """Writes an answer after a question. The entry stays open, so that the agent reads it and acts."""
    require_person("answer a question")
    _remark_on(project, "answer", [entry], f"{remarks.ANSWER} {_required(text, 'The answer is empty.')}")


def relay(project: Project, entries: Sequence[BacklogEntry], remark: str) -> None:
    """Writes what a person said or did in a tracker. Anyone may fetch that."""
    _remark_on(project, "sync", entries, remark)


def reword(project: Project, entry: BacklogEntry, text: str, body: Sequence[str] | None) -> None:
    _change(project, f"sync {_named([text])}", lambda data, name: reword_entry(data, name, entry, text, body))


def merge(project: Project, entries: Sequence[BacklogEntry]) -> None:
    """Closes every entry but the first, each with a remark that points to the first."""
    if len(set(entries)) < 2:
        raise UsageError("Merging takes two entries or more.")

    def edit(data: bytes, name: str) -> bytes:
        kept, *others = find_again(parse_for_editing(data, name).entries, entries)
        return add_remark(data, name, others, f"{remarks.MERGED} {_quoted(kept.text)}")

    _change(project, f"merge {_named([entry.text for entry in entries])}", edit)


def wording_for(entries: Sequence[BacklogEntry], items: Sequence[Item]) -> Wording:
    """The first wording of one item made from the entries, with their top priority as `items` write it."""
    levels = [entry.priority for entry in entries if entry.priority is not None]
    return replace(draft_wording(entries), priority=priority_for(items, min(levels)) if levels else "")


def promote(project: Project, entries: Sequence[BacklogEntry], wording: Wording, *, confirmed: bool) -> Entry:
    """Turns backlog entries into one item: adds the item and closes the entries, or does neither."""
    keys: list[str] = []

    def apply(draft: Draft) -> None:
        keys[:] = [_promote_in(draft, entries, wording, confirmed)]
        draft.label = f"promote {_named([entry.text for entry in entries])}"

    return change(project, apply).find(keys[0])


def promote_each(
    project: Project, entries: Sequence[BacklogEntry], *, confirmed: bool, command: str = ""
) -> list[Entry]:
    """Turns each entry into an item of its own, all or none, as one step to undo.

    A person who promotes several cannot give each its command, so these may come without.
    """
    keys: list[str] = []
    may_lack_command = len(entries) > 1 and confirmed and not agent_marker()

    def apply(draft: Draft) -> None:
        keys.clear()
        items = draft.reading.ledger.items
        # Else an entry without a priority would take on that of the one promoted before it.
        is_ranked = any(entry.priority is not None for entry in entries)
        unranked = priority_for(items, LOWEST) if is_ranked and not any(i.priority for i in items) else ""
        for entry in entries:
            wording = wording_for([entry], items)
            wording = replace(wording, command=command, priority=wording.priority or unranked)
            try:
                keys.append(_promote_in(draft, [entry], wording, confirmed, may_lack_command))
            except UsageError as error:
                raise UsageError(f"{_named([entry.text])}: {error.message}") from error
        draft.label = f"promote {_named([entry.text for entry in entries])}"

    return list(map(change(project, apply).find, keys))


def _promote_in(
    draft: Draft,
    entries: Sequence[BacklogEntry],
    wording: Wording,
    confirmed: bool,
    may_lack_command: bool = False,
) -> str:
    """Adds the item, and has it and the entries point to each other. Returns its key."""
    from featledger.gate.edits import add_in
    from featledger.ledger.writer import set_note

    project = draft.reading.project
    key = add_in(draft, wording, confirmed, may_lack_command=may_lack_command)
    item, path = draft.item(key), _path(project)
    name = os.path.relpath(path, project.root)
    sources = ", ".join(f"{name}:{entry.line} {_quoted(entry.text)}" for entry in entries)
    draft.reading.ledger = set_note(draft.reading.ledger, item, f"From {sources}")
    # A position would point elsewhere after a reorder.
    pointer = _quoted(item.title) if item.id.startswith("@") else remarks.as_words(item.id)
    draft.rewrite_file(
        path, lambda data: add_remark(data, path.name, entries, f"{remarks.PROMOTED} {pointer}")
    )
    return key


def _remark_on(project: Project, verb: str, entries: Sequence[BacklogEntry], remark: str) -> None:
    label = f"{verb} {_named([entry.text for entry in entries])}"
    _change(project, label, lambda data, name: add_remark(data, name, entries, remark))


def _change(project: Project, label: str, edit: Callable[[bytes, str], bytes]) -> None:
    change_note(project, _path(project), label, edit)


def _path(project: Project) -> Path:
    return note_path(project, find_backlog, "BACKLOG.md")


def _required(text: str, complaint: str) -> str:
    if not (words := remarks.as_words(text)):
        raise UsageError(complaint)
    return words


def _quoted(text: str) -> str:
    return f"“{shorten(remarks.as_words(text), _POINTER_LENGTH)}”"


def _named(texts: Sequence[str]) -> str:
    return f"“{shorten(texts[0], 40)}”" if len(texts) == 1 else f"{len(texts)} entries"
