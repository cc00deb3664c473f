"""The backlog and the journal: where they are and what they say."""

from featledger.notes.backlog import read_backlog
from featledger.notes.finding import find_backlog, find_journal, is_note, note_folders
from featledger.notes.journal import read_journal

__all__ = ["find_backlog", "find_journal", "is_note", "note_folders", "read_backlog", "read_journal"]
