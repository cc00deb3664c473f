"""A person's note in the journal."""

from datetime import datetime

from featledger.gate.note_files import change_note, note_path
from featledger.notes.find import find_journal
from featledger.notes.journal import new_entry
from featledger.project import Project


def add_note(project: Project, text: str) -> None:
    path, now = note_path(project, find_journal, "progress.md"), datetime.now()
    change_note(
        project, path, "add a journal note", lambda data, name: new_entry.add_note(data, name, text, now)
    )
