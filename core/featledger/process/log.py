"""A run's output, kept on disk as it arrives and capped: its start, a notice, its end."""

import time
from contextlib import suppress
from pathlib import Path

from featledger.model.secrets import mask
from featledger.process.ansi import (
    LINE_CHARACTERS,
    gap_notice,
    screen_lines,
    whole_characters,
    without_colour,
)
from featledger.store.folders import make_folder, write_private

LOG_BYTES = 2_000_000
_HALF = LOG_BYTES // 2
_TEXT_HALF = 128 * 1024
_NOTICE_ROOM = 100
_REWRITE_SECONDS = 0.5


class RunLog:
    """Writes a run's log. Memory holds the same bytes, so a full disk cannot change a verdict."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._head = bytearray()
        self._tail = bytearray()
        self._total = 0
        self._saved = 0
        self._next_rewrite = 0.0
        with suppress(OSError):
            make_folder(path.parent)
            write_private(path, b"")

    def add(self, chunk: bytes) -> None:
        """Appends output. Call it with no bytes in a pause: past the cap, the file is only written lazily."""
        self._head += chunk[: _HALF - len(self._head)]
        self._tail += chunk
        del self._tail[:-_HALF]
        self._total += len(chunk)
        if chunk and self._total <= LOG_BYTES:
            self._write(self._saved, chunk)
        elif time.monotonic() >= self._next_rewrite:
            self.save()

    def save(self) -> None:
        if self._saved < self._total:
            self._write(0, self._ends(_HALF - _NOTICE_ROOM))
            self._next_rewrite = time.monotonic() + _REWRITE_SECONDS

    def text(self) -> str:
        """The output for judging. Only a line that is cut is masked, since nobody could do that later."""
        lines = map(without_colour, screen_lines(self._ends(_TEXT_HALF), 2 * LINE_CHARACTERS, masked=False))
        return "\n".join(
            line if len(line) <= LINE_CHARACTERS else mask(line)[:LINE_CHARACTERS] + "…" for line in lines
        )

    def _ends(self, half: int) -> bytes:
        """All the output if it fits in two halves, else its two ends with a notice between."""
        head = bytes(self._head[:half])
        rest = self._total - len(head)
        if rest <= half:
            return head + self._tail[len(self._tail) - rest :]
        head, tail = whole_characters(head), whole_characters(bytes(self._tail[-half:]))
        return head + f"\n{gap_notice(self._total - len(head) - len(tail))}\n".encode() + tail

    def _write(self, offset: int, data: bytes) -> None:
        self._saved = self._total
        with suppress(OSError), self._path.open("r+b") as file:
            file.seek(offset)
            file.write(data)
            file.truncate()
