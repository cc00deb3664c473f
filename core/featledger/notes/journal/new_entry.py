"""A person's note, written into the journal the way its own entries are."""

from datetime import datetime

from featledger.model.errors import Refused, UsageError
from featledger.model.regex import Regex
from featledger.model.text import one_line, printable
from featledger.notes.escapes import escape
from featledger.notes.journal.markers import BANNER, LOG_LINE, Marker, find_markers, is_rule
from featledger.notes.journal.reader import JOURNAL_BYTES, NOTE_LEAD, NOTE_TITLE, newest_entry
from featledger.notes.lines import Lines
from featledger.notes.source import decode

_LOG_STAMP = Regex(r"([-*\[ ]*)\d[\d/.:T -]*\dZ?(\]?:?(?: [-–—|])?) ")
_BANNER_EDGE = Regex(r"={3,}|-{3,}|═{3,}")


def add_note(data: bytes, name: str, text: str, now: datetime, headline: str = "") -> bytes:
    if not text.strip():
        raise UsageError("The note is empty.")
    # The start of a long journal tells its style and direction, and the rest is never split.
    cut = data.rfind(b"\n", 0, JOURNAL_BYTES) + 1 if len(data) > JOURNAL_BYTES else len(data)
    if b"\0" in data[:JOURNAL_BYTES]:
        raise Refused(f"{name} is not UTF-8 text: it has NUL bytes. Save it as UTF-8.")
    start, read = Lines(data[:cut]), decode(data[:cut], name).lines
    newest, on_top = newest_entry(read)
    note = _note(newest, read[newest.index] if newest else "", printable(text).strip(), now, headline)
    spacing = [] if newest and newest.level == LOG_LINE else [""]
    if newest and on_top:
        boxed = newest.level == BANNER and newest.index > 0 and is_rule(read[newest.index - 1])
        return start.with_inserted(newest.index - boxed, note + spacing) + data[cut:]
    tail = data.rfind(b"\n", 0, max(0, len(data) - 1000)) + 1
    end = Lines(data[tail:])
    lead = ["# Progress", ""] if not len(end) else spacing if end[len(end)].strip() else []
    return data[:tail] + end.with_inserted(len(end), lead + note)


def _note(like: Marker | None, its_line: str, text: str, now: datetime, headline: str) -> list[str]:
    stamp = f"{now:%Y-%m-%d %H:%M}"
    if like and like.level == LOG_LINE:
        shape = _LOG_STAMP.match(its_line)
        before, after = shape.groups() if shape else ("- ", "")
        words = " ".join((f"{printable(headline)}. {text}" if headline else text).split())
        return [f"{before}{stamp}{after} {NOTE_LEAD}{escape(words)}"]
    # The reader knows our entries, whose Markdown is escaped, by their titles.
    title = stamp + (f" - {escape(one_line(headline))}" if headline else NOTE_TITLE)
    if like and like.level == BANNER:
        edge = found[0] if (found := _BANNER_EDGE.match(its_line)) else "==="
        title = f"{edge} {title} {edge}"
    else:
        title = f"{'#' * (like.level if like else 2)} {title}"
    body = [escape(line) for line in text.split("\n")]
    # Indented, a line cannot begin an entry of its own.
    for marker in list(find_markers(body)):
        line = body[marker.index]
        body[marker.index] = f" \\{line}" if line.startswith("#") else f" {line}"
    return [title, "", *body]
