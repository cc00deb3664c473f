"""The lines of a journal that may begin an entry or a section."""

import re
from collections.abc import Iterator

from featledger.model.records import record
from featledger.model.regex import Regex
from featledger.notes.journal.dates import find_date
from featledger.notes.wording import tidy

BANNER = 0  # above every heading: a banner's entry may hold headings of any level
LOG_LINE = 7  # below every heading

_HEADING = Regex(r"(#{1,6})\s+(\S.*)")
_BANNER = Regex(r"(?:={3,}|-{3,}|═{3,}) +[^\s=|-]")
_RULE = Regex(r"\s*[-=═─*_]{3,}\s*")
_FENCE = Regex(r" {0,3}(```|~~~)[^`]*$|\s*(`{4,})\w*$")
_SESSION = r"(?:\b(?:session|sesi[oó]n|sessão|iteration|loop|round|сессия)|会话|會話|セッション|세션)"
_NUMBERED = Regex(_SESSION + r" ?#?(\d{1,6})(?![\d/-])", re.IGNORECASE)
_LABELLED = Regex(r"\W{0,4}(?:session|iteration)(?: ?:| [-–—] | #?\d)", re.IGNORECASE)
_STORY = Regex(r"\W{0,4}(?:[A-Z]{1,10}(?:-[A-Z0-9]{1,6})?-|F|(?i:feat(?:ure)?|story|task)[ #-]{1,2})\d+\b")
_STANDING = Regex(
    r"[\W\d]{0,6}(?:current|codebase patterns|known issues|open questions|next (?:steps|session)"
    r"|how to|overview|(?:architecture |key )?decisions|(?:status|notes|learnings|blockers)\W*$"
    r"|last updated|当前|當前|已知问题|下一)",
    re.IGNORECASE,
)
_TITLE_LENGTH = 300


@record
class Marker:
    index: int  # of its line
    level: int
    title: str
    when: str
    number: int | None  # of the session or iteration
    standing: bool  # named like a section that is kept up to date
    entry: bool  # has a date, a session's label or a story's id
    story: bool = False  # has only a story's id


def is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line))


def find_markers(lines: list[str]) -> Iterator[Marker]:
    fenced = False
    for index, line in enumerate(lines):
        if _FENCE.match(line):
            fenced = not fenced
        elif marker := _marker(lines, index):
            # A dated heading ends a fence: an append-only file never gets its open fences mended.
            fenced = fenced and not (marker.when and 1 < marker.level < LOG_LINE)
            if not fenced:
                yield marker


def _marker(lines: list[str], index: int) -> Marker | None:
    line = lines[index].rstrip()
    if not line or line[0].isspace():
        return None
    if heading := _HEADING.match(line):
        return _read(index, len(heading[1]), heading[2])
    boxed = index > 0 and lines[index - 1].startswith(("====", "════")) and not is_rule(line)
    if _BANNER.match(line) or _LABELLED.match(line.removeprefix("**"), endpos=20) or boxed:
        marker = _read(index, BANNER, line.strip("=═- "))
        if marker.entry and not line.startswith(("- ", "* ", "|", ">")):
            return marker
    start = line.lstrip("-*[ ")
    return _read(index, LOG_LINE, line.removeprefix("- ")) if find_date(start[:40])[1] == 0 else None


def _read(index: int, level: int, text: str) -> Marker:
    title = tidy(text)
    start = title[:_TITLE_LENGTH]
    when, _ = find_date(start)
    numbered = _NUMBERED.search(start)
    standing = level not in (1, LOG_LINE) and bool(_STANDING.match(start))
    session = bool(when or numbered or _LABELLED.match(start))
    story = not session and bool(_STORY.match(start))
    entry = not standing and (session or story)
    return Marker(index, level, title, when, int(numbered[1]) if numbered else None, standing, entry, story)
