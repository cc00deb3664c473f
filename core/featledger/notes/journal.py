"""The journal, split into entries and turned so that the newest comes first."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

from featledger.model.notes import Journal, JournalEntry
from featledger.notes.dates import find_date
from featledger.notes.markers import BANNER, LOG_LINE, Marker, find_markers, is_rule
from featledger.notes.source import read_end

JOURNAL_BYTES = 1_000_000
_DATE_LINES = 3  # an entry's date may stand on a line of its own below the title


@dataclass(frozen=True, slots=True)
class _Part:
    marker: Marker
    entry: JournalEntry


def read_journal(path: Path | None) -> Journal:
    if path is None:
        return Journal()
    source = read_end(path, JOURNAL_BYTES)
    warnings = source.warnings
    if not source.whole:
        warnings += (f"{path.name} is over 1 MB, so only its last 1 MB is shown.",)
    return Journal(path, tuple(_entries(source.lines)), warnings)


def _entries(lines: list[str]) -> list[JournalEntry]:
    starts = _starts(list(find_markers(lines)))
    edges = [*(marker.index for marker in starts), len(lines)]
    parts = [
        _part(marker, lines[marker.index + 1 : end]) for marker, end in zip(starts, edges[1:], strict=True)
    ]
    dated = [part for part in parts if part.marker.entry]
    sections = [part for part in parts if not part.marker.entry and part.entry.body]
    opening = lines[: edges[0]]
    if dated:
        return [*_newest_first(dated), *(part.entry for part in sections), *_passage(opening)]
    # With nothing to go by, what was written last is at the end.
    standing = [part.entry for part in sections if part.marker.standing]
    others = [part.entry for part in reversed(sections) if not part.marker.standing]
    if len(others) == 1 and not standing:
        others = _loose(others[0].body.split("\n"))
    return [*others, *standing, *_loose(opening)]


def _starts(markers: list[Marker]) -> list[Marker]:
    """The markers that begin a part; the others are subheadings and lines within one."""
    counts = Counter(marker.level for marker in markers if marker.entry)
    last = max((marker.index for marker in markers if marker.entry), default=0)
    starts: list[Marker] = []
    for marker in markers:
        within = starts[-1] if starts else None
        if within is None:
            starts.append(marker)
        elif marker.level == LOG_LINE:
            if within.level == LOG_LINE or not (within.standing or _holds_lines(within, counts)):
                starts.append(marker)
        elif marker.entry:
            deeper = within.entry and BANNER < within.level < marker.level
            minor = counts[marker.level] <= counts[within.level]
            if not (minor and within.entry and (deeper or (marker.level == BANNER and not marker.when))):
                starts.append(marker)
            elif marker.level == within.level:
                starts.append(marker)
        elif not within.entry:
            if marker.level <= max(within.level, 2):
                starts.append(marker)
        elif marker.level < within.level or (marker.level == within.level and marker.standing):
            starts.append(marker)
        elif marker.level == within.level and marker.index > last:
            starts.append(replace(marker, entry=True))
    return starts


def _holds_lines(within: Marker, counts: Counter[int]) -> bool:
    """Dated lines belong to the entry they are in, unless that is only the file's dated title."""
    return within.entry and (within.level != 1 or counts[1] > 1)


def _part(marker: Marker, lines: list[str]) -> _Part:
    body = _body(lines)
    when = marker.when
    if marker.entry and not when:
        dates = (find_date(line[:80]) for line in body.split("\n", _DATE_LINES)[:_DATE_LINES])
        when = next((date for date, at in dates if 0 <= at <= len("- **Started**: ")), "")
    return _Part(marker, JournalEntry(marker.title, body, when))


def _body(lines: list[str]) -> str:
    written = [index for index, line in enumerate(lines) if line.strip() and not is_rule(line)]
    return "\n".join(lines[written[0] : written[-1] + 1]) if written else ""


def _passage(lines: list[str]) -> list[JournalEntry]:
    title, _, body = _body(lines).partition("\n")
    return [JournalEntry(title.strip(), body)] if title and not title.startswith("<!--") else []


def _loose(lines: list[str]) -> list[JournalEntry]:
    """Text without markers, last first: by paragraph, or by line where it is all one paragraph."""
    paragraphs = [
        list(group) for written, group in groupby(lines, lambda line: bool(line.strip())) if written
    ]
    if len(paragraphs) == 1:
        paragraphs = [[line] for line in paragraphs[0]]
    return [entry for paragraph in reversed(paragraphs) for entry in _passage(paragraph)]


def _newest_first(parts: list[_Part]) -> list[JournalEntry]:
    if sum(_direction(*pair) for pair in pairwise(parts)) < 0:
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
