"""The backlog's entries, whichever way its author lists them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from textwrap import dedent

from featledger.model.errors import Refused
from featledger.model.notes import Backlog, BacklogEntry
from featledger.notes import remarks
from featledger.notes.backlog import fields, names, tables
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
from featledger.notes.backlog.shape import Shape, decide_shape
from featledger.notes.escapes import unescape
from featledger.notes.journal.markers import is_rule
from featledger.notes.source import MAX_LINES, decode, read_end
from featledger.notes.wording import (
    is_done_status,
    is_filed,
    is_marked_done,
    is_placeholder,
    is_question,
    named_file,
    named_line,
    tidy,
    without_ask,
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
    end: int  # the last line of its body
    table: list[TableRow] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Parsed:
    top: Section
    open_fence: int | None
    found: list[Found]
    entries: tuple[BacklogEntry, ...]  # one for each of `found`
    unread: tuple[tuple[int, str], ...]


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
    return Backlog(path, parsed.entries, warnings, parsed.unread)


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
    owners = _owners(found, len(lines))
    entries = (_entry(n, f, details[f.origin.line], _body(f, lines, owners)) for n, f in enumerate(found, 1))
    return Parsed(top, open_fence, found, tuple(entries), _unread(found, lines, owners))


def _owners(found: list[Found], length: int) -> list[int]:
    """For each line number, the line of the innermost entry that holds it, or 0."""
    owners = [0] * (length + 2)
    for each in found:
        start = each.origin.line
        owners[start : each.end + 1] = [start] * (each.end + 1 - start)
    return owners


def _body(found: Found, lines: list[str], owners: list[int]) -> str:
    origin = found.origin
    if isinstance(origin, TableRow):
        return tables.row_as_fields(found.table, origin)
    own = [lines[n - 1] for n in range(origin.last_line + 1, found.end + 1) if owners[n] == origin.line]
    while own and (not own[-1].strip() or is_rule(own[-1])):
        own.pop()
    return dedent("\n".join(own)).strip("\n")


def _unread(found: list[Found], lines: list[str], owners: list[int]) -> tuple[tuple[int, str], ...]:
    """The lines outside every entry, but for the headings and table headers that entries stand under."""
    frame = {f.table[0].line + offset for f in found if f.table for offset in (0, 1)}
    for each in found:
        section: Section | None = each.section
        while section and section.line not in frame:
            frame.add(section.line)
            section = section.parent
    written = ((n, line.rstrip()) for n, line in enumerate(lines, 1) if line.strip() and not is_rule(line))
    return tuple((n, line) for n, line in written if not owners[n] and n not in frame)


def _details(top: Section, found: list[Found]) -> dict[int, list[str]]:
    """The bullets that are no entries, by the line of the nearest entry around them."""
    details: dict[int, list[str]] = {f.origin.line: [] for f in found}
    owners = {line: line for line in details}
    for section in top.walk():
        owners.setdefault(section.line, owners[section.parent.line] if section.parent else 0)
        for bullet in section.bullets:
            owner = owners.setdefault(bullet.line, owners.get(bullet.parent, 0) or owners[section.line])
            is_field = not bullet.parent and fields.is_field(bullet.text)
            if owner not in (0, bullet.line) and not is_field and not is_placeholder(bullet.text):
                details[owner].append(unescape(tidy(bullet.text)))
    return details


def _entry(n: int, found: Found, details: list[str], body: str) -> BacklogEntry:
    origin, text = found.origin, unescape(found.text)
    remark = remarks.DASH.join(origin.remarks) if isinstance(origin, TableRow) else origin.remark
    boxed = isinstance(origin, Bullet) and origin.box is not None  # unticking one opens it again
    path = named_file(text)
    own = [origin.text] if isinstance(origin, Bullet) else []
    own += fields.pairs(origin) if isinstance(origin, Section) else []
    whole = "\n".join([*own, body])
    closed = remarks.closes(remark) or (
        isinstance(origin, Bullet) and is_done_status(fields.status_in(whole) or "")
    )
    return BacklogEntry(
        n,
        origin.line,
        text,
        done=found.done or (closed and not boxed),
        path=path,
        question=is_question(text) and not remarks.answers(remark),
        section=tidy(found.section.title[:TITLE_LENGTH]),
        path_line=named_line(text, path),
        remark=unescape(remark),
        details=tuple(details),
        body=body,
        criteria=fields.criteria(whole.partition("\n")[2] if isinstance(origin, Bullet) else body),
        priority=fields.priority(text, whole, found.section.titles()),
    )


def _entries(top: Section) -> Iterator[Found]:
    shape, sections = decide_shape(top), top.walk()
    inside: set[Section] = set()
    for section in sections:
        if section in shape.headings and section.parent:
            text, held = tidy(split_checkbox(section.title)[1]), section.walk()
            yield Found(section, text, _is_done(section, shape), section.parent, held[-1].end)
            inside.update(held)
            yield from _appended(section, shape, held[-1] is sections[-1])
        elif section not in inside:
            yield from _listed(section, shape)


def _is_done(heading: Section, shape: Shape) -> bool:
    box = split_checkbox(heading.title)[0]
    if box in ("x", "X") or (box is None and is_marked_done(tidy(heading.title))):
        return True
    if (status := fields.status(heading)) is not None:
        return is_done_status(status)
    steps = [step for step in heading.boxes() if not is_filed(step.text)]
    if box is None and heading in shape.records and steps and all(step.ticked for step in steps):
        return True
    return heading.parent is not None and names.is_finished_group(heading.parent)


def _appended(heading: Section, shape: Shape, last: bool) -> Iterator[Found]:
    """The checkboxes under an entry that are not its steps: an agent appends its own to any file's end."""
    loose = last and heading not in shape.records and sum(bool(s.boxes()) for s in shape.headings) == 1
    for box in heading.boxes():
        step = box.parent or fields.names_criteria(box.label)
        if box.text != without_ask(box.text) or (last and is_filed(box.text)) or (loose and not step):
            yield Found(box, tidy(box.text), box.ticked, heading, box.end)


def _listed(section: Section, shape: Shape) -> Iterator[Found]:
    finished = section in shape.finished or names.is_finished_group(section)
    for bullet in section.bullets:
        text = tidy(bullet.text)
        if not is_filed(text) and _explains(bullet):
            continue
        if bullet.box is not None:
            yield Found(bullet, text, bullet.ticked, section, bullet.end)
        elif not bullet.parent and (section in shape.lists or is_filed(text)):
            done = (finished and not names.names_open_work(bullet.label)) or is_marked_done(text)
            yield Found(bullet, text, done, section, bullet.end)
    if names.is_reference(section):
        return
    for lead, following in zip_longest(section.leads, section.leads[1:]) if shape.paragraphs else ():
        text, end = tidy(lead.text), following.line - 1 if following else section.end
        yield Found(lead, text, finished or is_marked_done(text), section, end)
    for table in section.tables:
        if tables.lists_work(table) or (section in shape.tables and not tables.explains(table)):
            for row, text, closed in tables.table_entries(table):
                yield Found(row, text, finished if closed is None else closed, section, row.line, table)


def _explains(bullet: Bullet) -> bool:
    """Whether its list is a legend, or the criteria of the item around it."""
    return fields.names_criteria(bullet.label) if bullet.parent else names.names_examples(bullet.label)
