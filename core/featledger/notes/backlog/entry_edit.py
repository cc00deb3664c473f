"""Closing or answering backlog entries where they stand. Nothing is moved or deleted."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from featledger.model.errors import Refused
from featledger.model.notes import BacklogEntry
from featledger.model.text import shorten
from featledger.notes import remarks
from featledger.notes.backlog import fields, tables
from featledger.notes.backlog.outline import Bullet, Section, TableRow, split_checkbox
from featledger.notes.backlog.reader import Found, Parsed, parse_for_editing
from featledger.notes.escapes import escape
from featledger.notes.lines import Lines
from featledger.notes.wording import is_done_status

_BOX = re.compile(r"\[[^\d\]]?\]")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_DRESSED = re.compile(r"([\s`*_]*)(.*?)([\s`*_]*)")
_STATUS_WORDS = re.compile(r"[^\s`*_](?:(?!\s[-—–·|(]|\s\s)[^`*,;])*")
_NOT_BUILT = re.compile(r"drop|won", re.IGNORECASE)


def add_remark(data: bytes, name: str, shown: Sequence[BacklogEntry], remark: str) -> bytes:
    """The backlog with the remark after each entry. A closing remark also ticks it or sets its status."""
    before = parse_for_editing(data, name)
    closing = remarks.closes(remark)
    lines, wanted = Lines(data), list(before.entries)
    for entry in find_again(before.entries, shown):
        if entry.done and remark == remarks.DONE:
            continue
        if entry.done and closing:
            raise Refused(f"“{shorten(entry.text, 60)}” is closed already, so nothing was changed.")
        found = before.found[entry.n - 1]
        said = closing and _set_done(lines, found, before) and remark == remarks.DONE
        if not said:
            _append(lines, found, remarks.DASH + escape(remark))
        whole = remarks.DASH.join(filter(None, [entry.remark, "" if said else remark]))
        wanted[entry.n - 1] = replace(entry, done=entry.done or closing, remark=whole)
    if list(map(_gist, parse_for_editing(lines.data, name).entries)) != list(map(_gist, wanted)):
        raise Refused(
            f"Marking line {shown[0].line} would change how the rest of {name} reads, so nothing was "
            "changed. Mark it in an editor."
        )
    return lines.data


def find_again(entries: Sequence[BacklogEntry], shown: Sequence[BacklogEntry]) -> list[BacklogEntry]:
    """Finds the entries `shown` in the current file. Of several with the same words, the closest wins."""
    by_text: dict[str, list[BacklogEntry]] = {}
    for entry in entries:
        by_text.setdefault(entry.text, []).append(entry)
    found = []
    for old in dict.fromkeys(shown):
        if not (twins := by_text.get(old.text)):
            raise Refused(
                f"“{shorten(old.text, 60)}” was reworded or removed meanwhile, so nothing was changed."
            )
        found.append(min(twins, key=lambda new: (new.section != old.section, abs(new.n - old.n))))
        twins.remove(found[-1])
    return found


def _gist(entry: BacklogEntry) -> tuple[int, str, bool, str]:
    return entry.line, entry.text, entry.done, entry.remark


def _set_done(lines: Lines, found: Found, parsed: Parsed) -> bool:
    """Ticks the entry's own checkbox or sets its status. False where it has neither."""
    origin = found.origin
    if isinstance(origin, TableRow):
        at = tables.status_column(found.table)
        return at is not None and _set_cell(lines, origin.line, at, _done_word(parsed))
    box = origin.box if isinstance(origin, Bullet) else split_checkbox(origin.title)[0]
    if box is not None:
        lines[origin.line] = _BOX.sub("[x]", lines[origin.line], count=1)
    return (isinstance(origin, Section) and _set_status_line(lines, origin)) or box is not None


def _done_word(parsed: Parsed) -> str:
    statuses = [
        tables.status_of(f.table, f.origin).strip("`*_ ")
        for f in parsed.found
        if isinstance(f.origin, TableRow)
    ]
    if any(map(_BOX.fullmatch, statuses)):
        return "[x]"
    # A status with a date or a commit in it belongs to its own row.
    own = Counter(s for s in statuses if is_done_status(s) and not _NOT_BUILT.search(s) and _is_bare(s))
    return own.most_common(1)[0][0] if own else "done"


def _is_bare(status: str) -> bool:
    return len(re.findall(r"\w+", status)) <= 1


def _set_cell(lines: Lines, line: int, at: int, word: str) -> bool:
    if not (span := _cell_span(lines[line], at)):
        return False
    text, (start, end) = lines[line], span
    old = _DRESSED.fullmatch(text[start:end])
    assert old
    cell = f"{old[1]}{word}{old[3]}" if old[2] else f" {word} "
    lines[line] = text[:start] + cell + _filler(text[start:end], cell) + text[end:]
    return True


def _filler(old: str, new: str) -> str:
    """Padding for a shorter status, so columns stay aligned and the file never shrinks under an append."""
    return " " * (len(old.encode(errors="replace")) - len(new.encode(errors="replace")))


def _cell_span(row: str, at: int) -> tuple[int, int] | None:
    edges = [-1, *(edge.start() for edge in _CELL_EDGE.finditer(row)), len(row)]
    spans = [(left + 1, right) for left, right in pairwise(edges)]
    if not row[slice(*spans[-1])].strip():
        spans.pop()
    if row.lstrip().startswith("|"):
        spans.pop(0)
    return spans[at] if at < len(spans) else None


def _set_status_line(lines: Lines, section: Section) -> bool:
    """Rewrites the status that was read, and no line that only looks like one, as in a code block."""
    if (status := fields.status(section)) is None:
        return False
    for number in range(section.last_line + 1, section.end + 1):
        line = lines[number]
        start = len(line) - len(re.sub(r"^\s*[-+*]\s+|^\s+", "", line))
        field = fields.STATUS.search(line[start:])
        if not (field and field[1].strip().startswith(status.strip())):
            continue
        if old := _STATUS_WORDS.search(line, start + field.start(1)):
            lines[number] = _with_done(line[: old.start()], old[0].rstrip(), line[old.start() :])
            return True
    return False


def _with_done(label: str, status: str, rest: str) -> str:
    """Replaces the status that opens `rest`. Padding goes before any bold or code markup around it."""
    word = "Done" if any(map(str.isupper, status)) else "done"
    gap = len(label.rstrip("`*_"))
    return label[:gap] + _filler(status, word) + label[gap:] + word + rest.removeprefix(status)


def _append(lines: Lines, found: Found, remark: str) -> None:
    origin = found.origin
    if isinstance(origin, TableRow):
        number, remark = origin.line, tables.as_cell(remark)
        span = _cell_span(lines[number], tables.worded_columns(found.table, origin)[-1])
        words = lines[number][: span[1] if span else None].rstrip()
    else:
        number = lines.last_written(origin.last_line)
        words = lines[number].rstrip()
        if isinstance(origin, Section) and re.search(r"\s#+$", words):
            words = words.rstrip("#").rstrip()
    lines[number] = words + remark + lines[number][len(words) :]
