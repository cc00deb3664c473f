"""The journal, split into entries and turned so that the newest comes first."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise, zip_longest
from pathlib import Path
from sys import intern

from featledger.model.notes import Journal, JournalEntry
from featledger.model.records import record
from featledger.notes.escapes import unescape
from featledger.notes.journal.dates import find_date
from featledger.notes.journal.markers import BANNER, LOG_LINE, Marker, find_markers, is_rule
from featledger.notes.source import MAX_LINES, read_end

JOURNAL_BYTES = 1_000_000
NOTE_TITLE = " - Note"  # after the date of a person's note
_OUR_TITLE = re.compile(rf"{NOTE_TITLE}$|^[\d :-]{{16}} - Job \d+: ")
NOTE_LEAD = "Note: "  # the same, in a journal of dated lines
_DATE_LINES = 3


@record
class _Part:
    marker: Marker
    entry: JournalEntry


def read_journal(path: Path | None) -> Journal:
    if path is None:
        return Journal()
    source = read_end(path, JOURNAL_BYTES)
    warnings = source.warnings
    if not source.whole:
        warnings += (f"{path.name} is long: only its last 1 MB or {MAX_LINES:,} lines are shown.",)
    return Journal(path, tuple(entries_in(source.lines)), warnings)


def entries_in(lines: list[str]) -> list[JournalEntry]:
    starts = _starts(list(find_markers(lines)))
    edges = [*(marker.index for marker in starts), len(lines)]
    parts = [
        _part(marker, lines[marker.index + 1 : end]) for marker, end in zip(starts, edges[1:], strict=True)
    ]
    entries = [part for part in parts if part.marker.entry]
    sections = [part for part in parts if not part.marker.entry and _says_something(part)]
    opening = lines[: edges[0]]
    if (
        entries
        and entries == parts[-len(entries) :]
        and all(_OUR_TITLE.search(e.entry.title) for e in entries)
    ):
        # A journal with no markers of its own reads as it did before the first note.
        return [*_newest_first(entries), *entries_in(lines[: entries[0].marker.index])]
    if entries:
        return [*_newest_first(entries), *(part.entry for part in sections), *_passage(opening)]
    if len(sections) == 1 and sections[0].entry.body and not sections[0].marker.standing:
        return [*_loose(sections[0].entry.body.split("\n")), *_loose(opening)]
    # With nothing to go by, what was written last is at the end.
    latest = [part.entry for part in reversed(sections) if not part.marker.standing]
    return [*latest, *(part.entry for part in sections if part.marker.standing), *_loose(opening)]


def newest_entry(lines: list[str]) -> tuple[Marker | None, bool]:
    """The marker of the entry at the end where the journal grows, and whether that end is the top."""
    markers = [marker for marker in _starts(list(find_markers(lines))) if marker.entry]
    if len(markers) > 1 and markers[0].level == 1 != markers[1].level:  # a dated title of the whole file
        del markers[0]
    parts = [_part(marker, lines[marker.index + 1 : marker.index + 2 + _DATE_LINES]) for marker in markers]
    on_top = _grows_upwards(parts)
    return (markers[0 if on_top else -1] if markers else None), on_top


def _grows_upwards(parts: list[_Part]) -> bool:
    return sum(_direction(*pair) for pair in pairwise(parts)) < 0


def _says_something(part: _Part) -> bool:
    """Whether a part is an entry: "Status: all done" is, but an empty "Session Log" heading is not."""
    return bool(part.entry.body) or (part.marker.level > 1 and len(part.entry.title.split()) > 2)


def _starts(markers: list[Marker]) -> list[Marker]:
    """The markers that begin a part; the others are subheadings and lines within one."""
    counts = Counter(marker.level for marker in markers if marker.entry)
    last = max((marker.index for marker in markers if marker.entry), default=0)
    starts = markers[:1]
    for marker, following in zip_longest(markers[1:], markers[2:]):
        within = starts[-1]
        if marker.entry:
            if _begins_entry(marker, within, counts):
                starts.append(marker)
        elif not within.entry:
            if marker.level <= max(within.level, 2):
                starts.append(marker)
        elif marker.level == within.level:
            frames = following is not None and following.entry and marker.level < following.level < LOG_LINE
            if marker.standing or frames:
                starts.append(marker)
            elif marker.index > last:  # an entry whose author forgot the date
                starts.append(replace(marker, entry=True))
        # A title in the midst of entries is a document pasted into one.
        elif marker.level < within.level and (marker.level > 1 or marker.index > last):
            starts.append(marker)
    return starts


def _begins_entry(marker: Marker, within: Marker, counts: Counter[int]) -> bool:
    if marker.level == within.level:
        return True
    if marker.level == LOG_LINE:
        under_dated_title = within.level == 1 and counts[1] == 1
        return under_dated_title or not (within.standing or within.entry)
    # A lone date or banner at the top is the title of the whole file, and not a session.
    session = counts[within.level] > 1 or (within.number is not None and within.level != BANNER)
    if marker.story and within.entry and not within.story and within.level < marker.level and session:
        return False
    subordinate = BANNER < within.level < marker.level or (marker.level == BANNER and not marker.when)
    return not (within.entry and subordinate and counts[marker.level] <= counts[within.level])


def _part(marker: Marker, lines: list[str]) -> _Part:
    title, body = marker.title, _body(lines)
    if _OUR_TITLE.search(title) or (marker.level == LOG_LINE and NOTE_LEAD in title):
        title, body = unescape(title), unescape(body)
    when = marker.when or (_date_field(body) if marker.entry else "")
    # Each reading of a growing journal then shares its text with the last, and with the timeline.
    return _Part(marker, JournalEntry(intern(title), intern(body), when))


def _date_field(body: str) -> str:
    """The date of an opening line such as "Date: 2026-02-06"."""
    for line in body.split("\n", _DATE_LINES)[:_DATE_LINES]:
        when, at = find_date(line[:50])
        if when and (at == 0 or line[:at].rstrip("* ").endswith((":", "："))):
            return when
    return ""


def _body(lines: list[str]) -> str:
    written = [index for index, line in enumerate(lines) if line.strip() and not is_rule(line)]
    return "\n".join(lines[written[0] : written[-1] + 1]) if written else ""


def _passage(lines: list[str]) -> list[JournalEntry]:
    title, _, body = _body(lines).partition("\n")
    return (
        [JournalEntry(title.strip().removeprefix("- "), body)]
        if title and not title.startswith("<!--")
        else []
    )


def _loose(lines: list[str]) -> list[JournalEntry]:
    """Text without markers, last first: by paragraph, or by line where it is all one paragraph."""
    paragraphs = [
        list(group) for written, group in groupby(lines, lambda line: bool(line.strip())) if written
    ]
    if len(paragraphs) == 1:
        paragraphs = [[line] for line in paragraphs[0]]
    return [entry for paragraph in reversed(paragraphs) for entry in _passage(paragraph)]


def _newest_first(parts: list[_Part]) -> list[JournalEntry]:
    if _grows_upwards(parts):
        parts = parts[::-1]
    # Some files grow at both ends, so dates have the last word. An undated entry stays with its elder.
    day = next((part.entry.when[:10] for part in parts if part.entry.when), "")
    days: dict[str, list[JournalEntry]] = {}
    for part in parts:
        day = part.entry.when[:10] or day
        days.setdefault(day, []).append(part.entry)
    for day, entries in days.items():
        if all(len(entry.when) > len(day) for entry in entries):
            entries.sort(key=lambda entry: entry.when)
    return [entry for day in sorted(days, reverse=True) for entry in reversed(days[day])]


def _direction(above: _Part, below: _Part) -> int:
    """1 if the lower entry is the newer, -1 if it is the older, 0 if nothing tells."""
    shared = min(len(above.entry.when), len(below.entry.when))
    first, second = above.entry.when[:shared], below.entry.when[:shared]
    if first != second:
        return 1 if first < second else -1
    if above.marker.number is None or below.marker.number is None:
        return 0
    return (above.marker.number < below.marker.number) - (above.marker.number > below.marker.number)
