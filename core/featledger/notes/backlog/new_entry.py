"""New backlog entries, written the way the file lists its own."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from featledger.model.errors import Refused, UsageError
from featledger.model.notes import BacklogEntry
from featledger.model.text import shorten
from featledger.notes.backlog import names, tables
from featledger.notes.backlog.bodies import with_body
from featledger.notes.backlog.outline import Bullet, Section, TableRow
from featledger.notes.backlog.reader import Found, Parsed, parse_for_editing
from featledger.notes.escapes import escape
from featledger.notes.journal.markers import is_rule
from featledger.notes.lines import Lines
from featledger.notes.remarks import as_words
from featledger.notes.wording import is_done_status, is_placeholder

_MARKER = re.compile(r"(\s*)(?:([-+*])|(\d{1,9})([.)]))")
_NUMBERED_ID = re.compile(r"(\D*)(\d{1,9})")
_WAITING = re.compile(
    r"\W*(?:open|to ?do|planned|new|backlog|pending|not started|proposed|idea|\[ \])\W*", re.I
)

_Insertion = tuple[int, list[str]]  # after which line, and what


def add(
    data: bytes, name: str, texts: Sequence[str], bodies: Sequence[Sequence[str]] = ()
) -> tuple[bytes, list[BacklogEntry]]:
    """The backlog with the new entries, and those entries as they read back. A body is Markdown lines."""
    words = [as_words(text) for text in texts]
    for text in words:
        if is_placeholder(text):
            raise UsageError(f"“{shorten(text, 40)}” says nothing. Write what was noticed, and where.")
    before, lines = parse_for_editing(data, name), Lines(data)
    for after, new in _insertions(before, lines, words):
        if any(bodies):
            if new[-1].startswith("|"):  # a row has no room for one
                continue
            new = _with_bodies(new, bodies)
        if after < len(lines) and not new[-1].startswith("|") and _would_run_on(lines[after + 1]):
            new = [*new, ""]
        edited = lines.with_inserted(after, new)
        entries = parse_for_editing(edited, name).entries
        added = [entry for entry in entries if after < entry.line <= after + len(new)]
        others = [entry for entry in entries if not after < entry.line <= after + len(new)]
        if list(map(_gist, others)) == list(map(_gist, before.entries)) and _read_as(added, words):
            return edited, added
    raise Refused(f"A new entry would change how {name} reads, so nothing was added. Add it in an editor.")


def _with_bodies(new: list[str], bodies: Sequence[Sequence[str]]) -> list[str]:
    """The entries are the last lines that are not blank."""
    places = [at for at, line in enumerate(new) if line][-len(bodies) :]
    below = dict(zip(places, bodies, strict=True))
    return [each for at, line in enumerate(new) for each in with_body(line, below.get(at, ()))]


def _gist(entry: BacklogEntry) -> tuple[str, bool, str, str]:
    return entry.text, entry.done, entry.remark, entry.section


def _read_as(added: list[BacklogEntry], words: list[str]) -> bool:
    """Whether the added entries read back as these words. A table's row has its id in front."""
    return len(added) == len(words) and all(
        not entry.done and entry.text.endswith(text) for entry, text in zip(added, words, strict=True)
    )


def _would_run_on(line: str) -> bool:
    return bool(line.strip()) and not re.match(r"\s*(?:[-+*]|\d+[.)])\s", line)


def _insertions(parsed: Parsed, lines: Lines, words: list[str]) -> Iterator[_Insertion]:
    """The ways to insert the new entries, best first."""
    end = parsed.open_fence - 1 if parsed.open_fence else len(lines)
    boxes = [f"- [ ] {escape(text)}" for text in words]
    sections = [section for section in parsed.top.walk() if _takes_entries(section)]
    if last := _last_open(parsed):
        yield from _beside(last, parsed, lines, words, end)
    for section in sections:
        for table in filter(tables.lists_work, section.tables):
            yield table[-1].line + (len(table) == 1), _rows(table, parsed, words)
    final = parsed.top.walk()[-1]
    groups = [section for section in sections if names.is_group(section) and section.titles()]
    for section in groups[:1] or ([final] if final in sections else []):
        after = _last_line(lines, min(section.end, end))
        yield after, ([""] if after else ["# Backlog", ""]) + boxes
    while final.parent and final.parent.titles():
        final = final.parent
    after = lines.last_written(end)
    inbox = ["", f"{'#' * (final.level if final.titles() else 2)} Inbox"]
    for level in {found.origin.level for found in parsed.found if isinstance(found.origin, Section)}:
        yield after, inbox + _headings(level, "[ ] ", words)
    yield after, [*inbox, "", *boxes]


def _takes_entries(section: Section) -> bool:
    return not (names.is_finished_group(section) or names.is_reference(section))


def _last_open(parsed: Parsed) -> Found | None:
    """The last entry, done or not, of those that stand where open ones do."""
    inside = {s for found in parsed.found if isinstance(found.origin, Section) for s in found.origin.walk()}
    usable = (f for f in reversed(parsed.found) if f.section not in inside and _takes_entries(f.section))
    return next(usable, None)


def _beside(last: Found, parsed: Parsed, lines: Lines, words: list[str], end: int) -> Iterator[_Insertion]:
    origin = last.origin
    if isinstance(origin, TableRow):
        yield last.table[-1].line, _rows(last.table, parsed, words)
    elif isinstance(origin, Section):
        after = _last_line(lines, min(origin.walk()[-1].end, end))
        # A title such as "Bugs" would read as a group, unless it has a checkbox.
        for box in ["[ ] "] if origin.title.startswith("[") else ["", "[ ] "]:
            yield after, _headings(origin.level, box, words)
    elif origin in last.section.leads:
        after = _last_line(lines, min(last.section.end, end))
        yield after, ["", *(f"- [ ] {escape(text)}" for text in words)]
    else:
        after = lines.last_written(min(origin.list_end, end))
        if origin.box is None:
            yield after, _bullets(origin, lines, [escape(text, starts_block=True) for text in words])
        yield after, _bullets(origin, lines, [f"[ ] {escape(text)}" for text in words])
        # One more checkbox can tip a file of mostly plain bullets into another shape.
        yield after, _bullets(origin, lines, [escape(text, starts_block=True) for text in words])


def _last_line(lines: Lines, end: int) -> int:
    """The line to insert after at a section's end, above any horizontal rule that closes it."""
    after = lines.last_written(end)
    ruled = after > 1 and is_rule(lines[after]) and not lines[after - 1].strip()
    return lines.last_written(after - 1) if ruled else after


def _headings(level: int, box: str, words: list[str]) -> list[str]:
    return [line for text in words for line in ("", f"{'#' * level} {box}{escape(text)}")]


def _bullets(beside: Bullet, lines: Lines, texts: list[str]) -> list[str]:
    marker = _MARKER.match(lines[beside.outer_line])
    assert marker
    indent, sign, number, stop = marker.groups()
    return [f"{indent}{sign or f'{int(number) + n}{stop}'} {text}" for n, text in enumerate(texts, 1)]


def _rows(table: list[TableRow], parsed: Parsed, words: list[str]) -> list[str]:
    every = [other for section in parsed.top.walk() for other in section.tables]
    statuses = (tables.status_of(other, row) for other in every for row in other[1:])
    waiting = Counter(s for s in statuses if _WAITING.fullmatch(s) and not is_done_status(s))
    status = waiting.most_common(1)[0][0] if waiting else "open"
    rows = []
    for text, id in zip(words, _next_ids(table, every, len(words)), strict=True):
        cells = {
            tables.id_column(table): id,
            tables.status_column(table): status,
            tables.text_columns(table)[0]: tables.as_cell(escape(text)),
        }
        rows.append("| " + " | ".join(cells.get(at, "") for at in range(len(table[0].cells))) + " |")
    return rows


def _next_ids(table: list[TableRow], every: list[list[TableRow]], count: int) -> list[str]:
    """New ids in the style of the table's last one, unused in the whole file."""
    if not (own := _ids(table)):
        return [""] * count
    prefix, digits = own[-1]
    highest = max(int(number) for other in every for start, number in _ids(other) if start == prefix)
    return [f"{prefix}{highest + n:0{len(digits)}}" for n in range(1, count + 1)]


def _ids(table: list[TableRow]) -> list[tuple[str, str]]:
    at = tables.id_column(table)
    cells = (row.cells[at].strip("`*_~ ") for row in table[1:] if at is not None)
    return [(id[1], id[2]) for id in map(_NUMBERED_ID.fullmatch, cells) if id]
