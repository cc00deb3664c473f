"""The backlog and the journal, as read."""

from pathlib import Path

from featledger.model.records import record


@record
class BacklogEntry:
    n: int  # from 1, in file order
    line: int  # from 1
    text: str
    done: bool = False
    path: str | None = None  # the file that the entry names, existing or not
    question: bool = False
    section: str = ""  # the heading above it
    path_line: int | None = None  # the line that it names in that file
    remark: str = ""  # what triage wrote after it, such as "DROPPED: out of scope" or "ANSWER: keep both"
    details: tuple[str, ...] = ()  # the bullets below it that are no entries themselves
    body: str = ""  # Markdown: all that stands below its title, or its table row as one field a line
    criteria: tuple[str, ...] = ()  # what it lists under a label such as "Acceptance criteria"
    priority: int | None = None  # 0 is the most urgent: P0 and "critical" are 0, "high" 1, "low" 3


@record
class Backlog:
    path: Path | None = None  # None until the file exists
    entries: tuple[BacklogEntry, ...] = ()
    warnings: tuple[str, ...] = ()
    unread: tuple[tuple[int, str], ...] = ()  # each line, with its number, that is part of no entry


@record
class JournalEntry:
    title: str
    body: str
    when: str = ""  # "2026-02-06" or "2026-02-06 02:14" where the entry gives it


@record
class Journal:
    path: Path | None = None  # None until the file exists
    entries: tuple[JournalEntry, ...] = ()  # newest first
    warnings: tuple[str, ...] = ()
