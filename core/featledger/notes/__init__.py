"""The backlog and the journal: where they are, what they say, and pure edits of their bytes."""

from typing import TYPE_CHECKING

from featledger.model.exports import export_lazily

if TYPE_CHECKING:
    from featledger.notes.backlog.reading import read_backlog
    from featledger.notes.backlog.triage import draft_wording, likely_duplicates
    from featledger.notes.finding import find_backlog, find_journal, is_note, note_folders
    from featledger.notes.journal.reading import read_journal

__all__ = [
    "draft_wording",
    "find_backlog",
    "find_journal",
    "is_note",
    "likely_duplicates",
    "note_folders",
    "read_backlog",
    "read_journal",
]

export_lazily(
    __name__,
    {
        "backlog.reading": "read_backlog",
        "backlog.triage": "draft_wording likely_duplicates",
        "finding": "find_backlog find_journal is_note note_folders",
        "journal.reading": "read_journal",
    },
)
