"""The latest output of a running command, for a live view."""

import threading

from featledger.process.ansi import gap_notice, screen_lines, whole_characters

TAIL_BYTES = 128 * 1024
TAIL_LINES = 2000


class OutputTail:
    """Keeps the end of the output as bytes, and cleans it when asked for lines. Any thread may use it."""

    def __init__(self) -> None:
        self.version = 0
        self._lock = threading.Lock()
        self._data = bytearray()
        self._total = 0

    def feed(self, chunk: bytes) -> None:
        with self._lock:
            self._data += chunk[-TAIL_BYTES:]
            del self._data[:-TAIL_BYTES]
            self._total += len(chunk)
            self.version += 1

    def lines(self, *, masked: bool = True) -> list[str]:
        with self._lock:
            data, total = bytes(self._data), self._total
        older, *newer = data.rsplit(b"\n", TAIL_LINES)
        if total == len(data) and len(newer) < TAIL_LINES:
            return screen_lines(data, masked=masked)
        # `older` is too many lines or a line without its start: show it only if there is nothing else.
        shown = data[len(older) + 1 :] if any(newer) or len(newer) == TAIL_LINES else whole_characters(data)
        return [gap_notice(total - len(shown)), *screen_lines(shown, masked=masked)]
