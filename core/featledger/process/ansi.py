"""Terminal output as lines that are safe to draw: colour stays, every other escape and control goes."""

import codecs
import re

from featledger.model.regex import Regex
from featledger.model.secrets import MASK, mask

LINE_CHARACTERS = 2000
LOG_LINE_CHARACTERS = 8000  # in the log viewer; at four bytes each they still fit in _LINE_BYTES
_LINE_BYTES = 32 * 1024
_LINE_END_BYTES = 1024
_CONTINUATION = bytes(range(0x80, 0xC0))
_RESET = "\x1b[0m"

_COLOUR = Regex(r"(\x1b\[[0-9;:]{0,64}m)")
_KEY_LINE = Regex(r"[ \t]*+[\w+/=]+")
_FIRST_COLUMN = Regex(r"\x1b\[[01]?G")
_CONTROL = Regex(
    _COLOUR.pattern
    + r"""
    | \x1b\[ [0-?]* [ -/]* [@-~]?       # cursor moves, erasing, modes
    | \x1b[\]PX^_] [^\x07\x1b]*         # title, clipboard, link: up to the terminator
    | \x1b [ -/]* [0-~]?                # reset, character sets
    | [\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]
    """,
    re.VERBOSE,
)


class LineCleaner:
    """Takes output in chunks that may end anywhere, and gives back the lines they complete.

    They are masked, unless they are only for our own reading or for the workbench's view of a log.
    """

    def __init__(self, longest: int = LINE_CHARACTERS, *, masked: bool = True) -> None:
        self.unfinished = b""
        self._longest = longest
        self._masked = masked
        self._in_key = False

    def feed(self, chunk: bytes) -> list[str]:
        *lines, rest = (self.unfinished + chunk).split(b"\n")
        self.unfinished = _bounded(rest)
        return self._finish(lines)

    def flush(self) -> list[str]:
        lines, self.unfinished = self._finish([self.unfinished]), b""
        return [line for line in lines if without_colour(line)]

    def _finish(self, raw: list[bytes]) -> list[str]:
        lines = list(map(_clean, raw))
        if self._masked and lines:
            lines = mask("\n".join(map(self._without_key, lines))).split("\n")
        return [_cut(line, self._longest) if len(line) > self._longest else line for line in lines]

    def _without_key(self, line: str) -> str:
        """Hides a private key's lines, which may come long after the line that says what they are."""
        if self._in_key and _KEY_LINE.fullmatch(without_colour(line)):
            return MASK
        self._in_key = "PRIVATE KEY" in line and "BEGIN" in line
        return line


def screen_lines(data: bytes, longest: int = LINE_CHARACTERS, *, masked: bool = True) -> list[str]:
    cleaner = LineCleaner(longest, masked=masked)
    return cleaner.feed(data) + cleaner.flush()


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def gap_notice(size: int) -> str:
    return f"[… {size:,} bytes of output left out …]"


def whole_characters(piece: bytes) -> bytes:
    """A piece cut out of UTF-8 text, without the halves of characters at its ends."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    decoder.decode(piece[-3:])
    unfinished, _ = decoder.getstate()
    return piece[:3].lstrip(_CONTINUATION) + piece[3 : len(piece) - len(unfinished)]


def _bounded(line: bytes) -> bytes:
    """As much of an endless line as could ever be shown."""
    if len(line) <= _LINE_BYTES:
        return line
    end = len(line) - _LINE_END_BYTES
    start = line.rfind(b"\r", 0, end) + 1
    return line[start : min(start + _LINE_BYTES, end)] + line[end:]


def _clean(raw: bytes) -> str:
    line = _bounded(raw).decode(errors="replace")
    if not line.isprintable():
        line = _CONTROL.sub(lambda found: found[1] or "", _FIRST_COLUMN.sub("\r", line))
        line = _last_drawn(line).expandtabs()
    return line


def _last_drawn(line: str) -> str:
    """A progress bar redraws its line after each carriage return; only its last state counts."""
    states = line.split("\r")
    last = len(states) - 1
    while last and not without_colour(states[last]):
        last -= 1
    return "".join(states[last:])


def _cut(line: str, room: int) -> str:
    parts = _COLOUR.split(line)  # text, colour, text, ...
    for index in range(0, len(parts), 2):
        if len(parts[index]) > room:
            return "".join(parts[:index]) + parts[index][:room] + "…" + (_RESET if index else "")
        room -= len(parts[index])
    return line
