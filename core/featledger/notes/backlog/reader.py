"""The backlog's entries, whichever way its author lists them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from featledger.model.errors import Refused
from featledger.model.notes import Backlog, BacklogEntry
from featledger.notes import remarks
from featledger.notes.backlog import headings, tables
from featledger.notes.backlog.outline import (
    MAX_PARTS,
    TITLE_LENGTH,
    Bullet,
    Section,
    TableRow,
    TooManyParts,
    read_outline,
    split_checkbox,
)
from featledger.notes.escapes import unescape
from featledger.notes.source import MAX_LINES, decode, read_end
from featledger.notes.wording import (
    is_filed,
    is_marked_done,
    is_placeholder,
    is_question,
    named_file,
    named_line,
    tidy,
)

BACKLOG_BYTES = 1_000_000

_SIZE_LIMIT = f"1 MB or {MAX_LINES:,} lines"
_PARTS_LIMIT = f"{MAX_PARTS:,} headings, list items, paragraphs and table cells"


@dataclass(frozen=True, slots=True)
class Found:
    """An entry with the piece of Markdown that it was read from."""

    origin: Bullet | TableRow | Section
    text: str  # still escaped
    done: bool
    section: Section
    table: list[TableRow] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Parsed:
    top: Section
    open_fence: int | None
    found: list[Found]
    entries: tuple[BacklogEntry, ...]  # one for each of `found`


def read_backlog(path: Path | None) -> Backlog:
    if path is None:
        return Backlog()
    source = read_end(path, BACKLOG_BYTES)
    if not source.whole:
        return Backlog(path, warnings=(_too_long(path.name, _SIZE_LIMIT),))
    try:
        parsed = _parse(source.lines)
    except TooManyParts:
        return Backlog(path, warnings=(_too_long(path.name, _PARTS_LIMIT),))
    warnings = source.warnings
    if parsed.open_fence:
        warnings += (
            f"{path.name}, line {parsed.open_fence}: this code fence never closes, and hides what follows.",
        )
    return Backlog(path, parsed.entries, warnings)


def parse_for_editing(data: bytes, name: str) -> Parsed:
    """Parses a backlog, and raises if it cannot be read whole, since it then must not be edited."""
    source = decode(data[:BACKLOG_BYTES], name)
    if not source.lines:
        raise Refused(source.warnings[0])
    try:
        if len(data) <= BACKLOG_BYTES and len(source.lines) <= MAX_LINES:
            return _parse(source.lines)
        limit = _SIZE_LIMIT
    except TooManyParts:
        limit = _PARTS_LIMIT
    raise Refused(f"{name} would be over {limit}, so nothing was changed. Move old entries out.")


def _too_long(name: str, limit: str) -> str:
    return f"{name} is over {limit} and was not read. Move old entries out."


def _parse(lines: list[str]) -> Parsed:
    top, open_fence = read_outline(lines)
    found = sorted((f for f in _entries(top) if not is_placeholder(f.text)), key=lambda f: f.origin.line)
    details = _details(top, found)
    entries = (_entry(n, f, details[f.origin.line]) for n, f in enumerate(found, 1))
    return Parsed(top, open_fence, found, tuple(entries))


def _details(top: Section, found: list[Found]) -> dict[int, list[str]]:
    """The bullets that are no entries, by the line of the nearest entry around them."""
    details: dict[int, list[str]] = {f.origin.line: [] for f in found}
    owners = {line: line for line in details}
    for section in top.walk():
        owners.setdefault(section.line, owners[section.parent.line] if section.parent else 0)
        for bullet in section.bullets:
            owner = owners.setdefault(bullet.line, owners.get(bullet.parent, 0) or owners[section.line])
            is_field = not bullet.parent and headings.is_field(bullet.text)
            if owner not in (0, bullet.line) and not is_field and not is_placeholder(bullet.text):
                details[owner].append(unescape(tidy(bullet.text)))
    return details


def _entry(n: int, found: Found, details: list[str]) -> BacklogEntry:
    origin, text = found.origin, unescape(found.text)
    remark = remarks.DASH.join(origin.remarks) if isinstance(origin, TableRow) else origin.remark
    boxed = isinstance(origin, Bullet) and origin.box is not None  # unticking one opens it again
    path = named_file(text)
    return BacklogEntry(
        n,
        origin.line,
        text,
        done=found.done or (not boxed and remarks.closes(remark)),
        path=path,
        question=is_question(text) and not remarks.answers(remark),
        section=tidy(found.section.title[:TITLE_LENGTH]),
        path_line=named_line(text, path),
        remark=unescape(remark),
        details=tuple(details),
    )


def _entries(top: Section) -> Iterator[Found]:
    titled = headings.entry_headings(top)
    sections = top.walk()
    # Where the author marks work in some way, unmarked lists and tables may be mere explanation.
    marked = bool(titled) or any(map(_marks_work, sections))
    details: set[Section] = set()
    for section in sections:
        if section in titled and section.parent:
            text = tidy(split_checkbox(section.title)[1])
            yield Found(section, text, headings.is_done_heading(section), section.parent)
            details.update(section.walk())
            if not headings.is_record(section):
                yield from (Found(box, tidy(box.text), box.ticked, section) for box in section.boxes())
        elif section not in details:
            yield from _listed(section, marked)


def _marks_work(section: Section) -> bool:
    return any(b.box is not None for b in section.bullets) or any(map(tables.lists_work, section.tables))


def _listed(section: Section, marked: bool) -> Iterator[Found]:
    reference, finished = headings.is_reference(section), headings.is_finished_group(section)
    narrative = bool(section.prose and section.titles()) and not headings.is_group(section)
    explains = reference or (marked and narrative and not _marks_work(section))
    for bullet in section.bullets:
        text = tidy(bullet.text)
        if bullet.box is not None:
            yield Found(bullet, text, bullet.ticked, section)
        elif not bullet.parent and (not explains or is_filed(text)):
            yield Found(bullet, text, finished or is_marked_done(text), section)
    for table in section.tables:
        if not reference and (tables.lists_work(table) or not marked):
            for row, text, done in tables.table_entries(table):
                yield Found(row, text, finished if done is None else done, section, table)
