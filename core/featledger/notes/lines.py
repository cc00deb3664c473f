"""A note's bytes as lines that can be edited and put back together exactly."""

import codecs
from collections.abc import Sequence


class Lines:
    """A file's lines for editing, numbered from 1. Bytes that are not UTF-8 pass through."""

    def __init__(self, data: bytes) -> None:
        self._bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self._lines = data[len(self._bom) :].splitlines(keepends=True)

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, number: int) -> str:
        return self._lines[number - 1].rstrip(b"\r\n").decode(errors="surrogateescape")

    def __setitem__(self, number: int, text: str) -> None:
        self._lines[number - 1] = text.encode(errors="surrogateescape") + self._end(number)

    @property
    def data(self) -> bytes:
        return self._bom + b"".join(self._lines)

    def last_written(self, number: int) -> int:
        """The nearest line at or above this one that is not blank, or 0."""
        while number and not self[number].strip():
            number -= 1
        return number

    def remove(self, first: int, last: int) -> None:
        del self._lines[first - 1 : last]

    def with_inserted(self, after: int, texts: Sequence[str]) -> bytes:
        """The file with new lines inserted. Each has a line end, or the next `>>` would run on from it."""
        ends = (self._end(number) for number in range(min(max(after, 1), len(self)), 0, -1))
        end = next(filter(None, ends), b"\n")
        opening = end if after and not self._end(after) else b""
        new = (text.encode(errors="surrogateescape") + end for text in texts)
        return b"".join([self._bom, *self._lines[:after], opening, *new, *self._lines[after:]])

    def _end(self, number: int) -> bytes:
        line = self._lines[number - 1]
        return line[len(line.rstrip(b"\r\n")) :]
