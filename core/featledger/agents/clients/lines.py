"""Output cut into lines, in bounded memory."""

import re

from featledger.process.ansi import screen_lines, without_colour

LINE_BYTES = 1024 * 1024
_HALF = LINE_BYTES // 2
_ESCAPE_AT_END = re.compile(rb"\\u[0-9a-fA-F]{0,4}\Z")
_LONGEST_ESCAPE = 6


class Lines:
    def __init__(self) -> None:
        self._open = bytearray()
        self._is_cut = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The lines that this chunk completes. A long one loses its middle."""
        first, *others = chunk.split(b"\n")
        self._open += first
        if len(self._open) > LINE_BYTES:
            del self._open[_HALF:-_HALF]
            self._is_cut = True
        if not others:
            return []
        line = _joined(bytes(self._open)) if self._is_cut else bytes(self._open)
        self._open, self._is_cut = bytearray(others.pop()), False
        return [line, *others]


def as_text(data: bytes, longest: int) -> str:
    return without_colour("\n".join(screen_lines(data, longest)))


def _joined(line: bytes) -> bytes:
    """A long JSON line is mostly one string, so its two ends still parse if no escape is split."""
    head, tail = line[:_HALF], line[_HALF:]
    if not head.startswith(b"{"):
        return tail[max(tail.find(b'{"'), 0) :]  # noise with no line break may have run into an event
    if escape := _ESCAPE_AT_END.search(head, _HALF - _LONGEST_ESCAPE):
        head = head[: escape.start()]
    return head.rstrip(b"\\") + " […] ".encode() + tail.lstrip(b'\\"')
