"""The backlog's entries, whichever way its author lists them."""

from collections.abc import Iterator
from pathlib import Path

from featledger.model.notes import Backlog, BacklogEntry
from featledger.notes import headings, tables
from featledger.notes.outline import (
    MAX_PARTS,
    TITLE_LENGTH,
    Section,
    TooManyParts,
    read_outline,
    split_checkbox,
)
from featledger.notes.source import MAX_LINES, read_end
from featledger.notes.wording import is_filed, is_marked_done, is_placeholder, is_question, named_file, tidy

BACKLOG_BYTES = 1_000_000

_Found = tuple[int, str, bool, str]  # line, text, done, section


def read_backlog(path: Path | None) -> Backlog:
    if path is None:
        return Backlog()
    source = read_end(path, BACKLOG_BYTES)
    if not source.whole:
        return _refused(path, f"1 MB or {MAX_LINES:,} lines")
    try:
        top, open_fence = read_outline(source.lines)
    except TooManyParts:
        return _refused(path, f"{MAX_PARTS:,} headings, list items, paragraphs and table cells")
    warnings = source.warnings
    if open_fence:
        warnings += (
            f"{path.name}, line {open_fence}: this code fence never closes, and hides what follows.",
        )
    found = sorted(entry for entry in _entries(top) if not is_placeholder(entry[1]))
    entries = (
        BacklogEntry(n, line, text, done, named_file(text), is_question(text), tidy(section[:TITLE_LENGTH]))
        for n, (line, text, done, section) in enumerate(found, 1)
    )
    return Backlog(path, tuple(entries), warnings)


def _refused(path: Path, limit: str) -> Backlog:
    return Backlog(path, warnings=(f"{path.name} is over {limit} and was not read. Move old entries out.",))


def _entries(top: Section) -> Iterator[_Found]:
    titled = headings.entry_headings(top)
    sections = top.walk()
    # Where the author marks work in some way, unmarked lists and tables may be mere explanation.
    marked = bool(titled) or any(map(_marks_work, sections))
    details: set[Section] = set()
    for section in sections:
        if section in titled and section.parent:
            text = tidy(split_checkbox(section.title)[1])
            yield section.line, text, headings.is_done_heading(section), section.parent.title
            details.update(section.walk())
            if not headings.is_record(section):
                yield from ((b.line, tidy(b.text), b.ticked, section.title) for b in section.boxes())
        elif section not in details:
            yield from _listed(section, marked)


def _marks_work(section: Section) -> bool:
    return any(b.box is not None for b in section.bullets) or any(map(tables.lists_work, section.tables))


def _listed(section: Section, marked: bool) -> Iterator[_Found]:
    reference, finished = headings.is_reference(section), headings.is_finished_group(section)
    narrative = bool(section.prose and section.titles()) and not headings.is_group(section)
    explains = reference or (marked and narrative and not _marks_work(section))
    for bullet in section.bullets:
        text = tidy(bullet.text)
        if bullet.box is not None:
            yield bullet.line, text, bullet.ticked, section.title
        elif not bullet.nested and (not explains or is_filed(text)):
            yield bullet.line, text, finished or is_marked_done(text), section.title
    for table in section.tables:
        if not reference and (tables.lists_work(table) or not marked):
            for line, text, done in tables.table_entries(table):
                yield line, text, finished if done is None else done, section.title
