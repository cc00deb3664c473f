"""A person's note in the journal."""

from datetime import datetime

from featledger.gate.note_files import change_note, note_path
from featledger.notes import find_journal
from featledger.notes.journal import noting
from featledger.snapshot.project import Project


def add_note(project: Project, text: str) -> None:
    path, now = note_path(project, find_journal, "progress.md"), datetime.now()
    change_note(
        project, path, "add a journal note", lambda data, name: noting.add_note(data, name, text, now)
    )
