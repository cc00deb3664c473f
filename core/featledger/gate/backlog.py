"""Changing the backlog. Entries are found again by their text, since the agent may append meanwhile."""

from collections.abc import Callable, Sequence
from pathlib import Path

from featledger.gate.note_files import change_note, note_path
from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change
from featledger.model.errors import UsageError
from featledger.model.notes import BacklogEntry
from featledger.model.secrets import mask
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.notes import remarks
from featledger.notes.backlog import new_entry
from featledger.notes.backlog.entry_edit import add_remark, find_again
from featledger.notes.backlog.reader import parse_for_editing
from featledger.notes.find import find_backlog
from featledger.project import Project

_POINTER_LENGTH = 80


def add(project: Project, texts: Sequence[str]) -> list[BacklogEntry]:
    added: list[BacklogEntry] = []
    texts = list(map(mask, texts))

    def edit(data: bytes, name: str) -> bytes:
        data, added[:] = new_entry.add(data, name, texts)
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


def merge(project: Project, entries: Sequence[BacklogEntry]) -> None:
    """Closes every entry but the first, each with a remark that points to the first."""
    if len(set(entries)) < 2:
        raise UsageError("Merging takes two entries or more.")

    def edit(data: bytes, name: str) -> bytes:
        kept, *others = find_again(parse_for_editing(data, name).entries, entries)
        return add_remark(data, name, others, f"{remarks.MERGED} {_quoted(kept.text)}")

    _change(project, f"merge {_named([entry.text for entry in entries])}", edit)


def promote(project: Project, entries: Sequence[BacklogEntry], wording: Wording, *, confirmed: bool) -> Entry:
    """Turns backlog entries into an item: adds the item and closes the entries, or does neither."""
    from featledger.gate.edits import add_in

    key = ""

    def apply(draft: Draft) -> None:
        nonlocal key
        key = add_in(draft, wording, confirmed)
        item, path = draft.item(key), _path(project)
        # A position would point elsewhere after a reorder.
        pointer = _quoted(item.title) if item.id.startswith("@") else remarks.as_words(item.id)
        draft.rewrite_file(
            path, lambda data: add_remark(data, path.name, entries, f"{remarks.PROMOTED} {pointer}")
        )
        draft.label = f"promote {_named([entry.text for entry in entries])}"

    return change(project, apply).find(key)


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
