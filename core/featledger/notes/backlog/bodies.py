"""Other people's text below a backlog entry. It is quoted, so that none of it reads as a part of the file."""

import re
from collections.abc import Sequence

from featledger.model.errors import Refused
from featledger.model.notes import BacklogEntry
from featledger.notes import remarks
from featledger.notes.backlog import fields
from featledger.notes.backlog.entry_edit import find_again
from featledger.notes.backlog.outline import TableRow
from featledger.notes.backlog.reader import parse_for_editing
from featledger.notes.escapes import escape
from featledger.notes.lines import Lines

_OPENING = re.compile(r"(?:(?P<marker>\s*(?:[-+*]|\d{1,9}[.)])\s+)|#{1,6}\s+)(?:\[.?\]\s+)?")


def body_lines(prose: Sequence[str], criteria: Sequence[str]) -> list[str]:
    quoted = [
        _unlabelled(f"> {escape(remarks.as_words(line), starts_block=True)}").rstrip() for line in prose
    ]
    listed = [_unlabelled(f"- {escape(remarks.as_words(each), starts_block=True)}") for each in criteria]
    return [*quoted, *(["", "Acceptance criteria:", *listed] if listed else [])]


def _unlabelled(line: str) -> str:
    """The line, reworded if it would give the entry a status or criteria."""
    if fields.status_in(line) is None and not fields.names_criteria(line):
        return line
    line = re.sub("[:：](?!//)", " –", line)
    return f"{line} –" if fields.names_criteria(line) else line


def with_body(line: str, body: Sequence[str]) -> list[str]:
    """An entry's line, and the body set below it."""
    opening = _OPENING.match(line)
    indent = re.sub(r"\S", " ", opening["marker"] or "") if opening else ""
    return [line, *(each and indent + each for each in body)]


def is_same(body: str, lines: Sequence[str]) -> bool:
    return body.split() == " ".join(lines).split()


def reword_entry(data: bytes, name: str, shown: BacklogEntry, text: str, body: Sequence[str] | None) -> bytes:
    """The backlog with new words for an entry, and a new body unless that is None. Its remark stays."""
    before, lines = parse_for_editing(data, name), Lines(data)
    (entry,) = find_again(before.entries, [shown])
    found = before.found[entry.n - 1]
    opening = _OPENING.match(lines[entry.line])
    if opening and not isinstance(found.origin, TableRow) and entry.body == shown.body:
        line = opening[0] + escape(text, starts_block=True)
        line += remarks.DASH + escape(entry.remark) if entry.remark else ""
        last = lines.last_written(found.origin.last_line if body is None else found.end)
        lines.remove(entry.line, last)
        edited = lines.with_inserted(entry.line - 1, with_body(line, body or ()))
        wanted = [(text if each is entry else each.text, each.done, each.remark) for each in before.entries]
        if wanted == [
            (each.text, each.done, each.remark) for each in parse_for_editing(edited, name).entries
        ]:
            return edited
    raise Refused(f"Line {entry.line} of {name} cannot be rewritten in place.")
