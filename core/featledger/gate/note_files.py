"""Changing the backlog or the journal, even while the ledger is broken."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from featledger.files import clear_leftovers
from featledger.gate.transaction import Draft, change
from featledger.gate.writes import ConcurrentWrite, Rewrite, read_if_there, write_all
from featledger.model.errors import ConfigError, FeatledgerError, LedgerError, WriteError
from featledger.model.secrets import mask
from featledger.notes.find import find_journal
from featledger.notes.journal import new_entry
from featledger.project import Project


def note_path(project: Project, find: Callable[[Path, Path], Path | None], new_name: str) -> Path:
    path = find(project.root, project.ledger) or project.ledger.parent / new_name
    # Opening a named pipe would wait for ever.
    if path.exists() and not path.is_file():
        raise WriteError(f"Could not write {path}: it is a pipe, a device or a folder.")
    return path


def change_note(project: Project, path: Path, label: str, edit: Callable[[bytes, str], bytes]) -> None:
    def apply(draft: Draft) -> None:
        draft.label = label
        draft.rewrite_file(path, lambda data: edit(data, path.name))

    try:
        change(project, apply)
    except (LedgerError, ConfigError):
        # A broken ledger is just the thing to make a note of. Undo, which needs the ledger, misses this one.
        with project.store.writing():
            clear_leftovers(path.resolve().parent)
            before = read_if_there(path)
            try:
                write_all([Rewrite(path, before, edit(before or b"", path.name))])
            except ConcurrentWrite:
                raise WriteError(f"Another program rewrote {path.name} meanwhile. Try again.") from None


def add_note_to(draft: Draft, text: str) -> None:
    """Adds a journal note to a change of the ledger. A journal that cannot take it stops nothing."""
    with suppress(FeatledgerError, OSError):
        path, now = note_path(draft.reading.project, find_journal, "progress.md"), datetime.now()
        draft.rewrite_file(path, lambda data: new_entry.add_note(data, path.name, mask(text), now))


def add_note(project: Project, text: str) -> None:
    path, now = note_path(project, find_journal, "progress.md"), datetime.now()
    change_note(
        project,
        path,
        "add a journal note",
        lambda data, name: new_entry.add_note(data, name, mask(text), now),
    )
