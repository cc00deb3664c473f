"""A whole log, folded to a width and searchable. A place in it is an offset into its plain text."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from rich.cells import chop_cells
from textual.content import Content

from featledger.process.ansi import without_colour
from featledger_tui.widgets.output import coloured, squeezed


class LogText:
    """A log, folded to a width. Building one walks every line, so do that on a thread."""

    def __init__(self, lines: Sequence[str] = (), width: int = 0) -> None:
        self.as_printed = without_colour("\n".join(lines))
        self.lines = [squeezed(line, width) for line in lines]
        self.plain = without_colour("\n".join(self.lines))
        self._caseless = _caseless(self.plain)
        self._line_starts, self._row_starts = array("I"), array("I")
        width, place = max(width, 2), 0
        for line in self.plain.split("\n") if lines else ():
            self._line_starts.append(place)
            # Measuring cells is slow. At worst, every character beyond ASCII takes two.
            if 2 * len(line) - len(line.encode("ascii", "ignore")) <= width:
                self._row_starts.append(place)
            elif not line.isascii():
                row = place
                for piece in chop_cells(line, width):
                    self._row_starts.append(row)
                    row += len(piece)
            else:
                self._row_starts.extend(range(place, place + len(line), width))
            place += len(line) + 1
        self.height = len(self._row_starts)
        self._line_starts.append(place)
        self._row_starts.append(place)

    def row_at(self, place: int) -> int:
        return bisect_right(self._row_starts, place) - 1

    def start_of(self, row: int) -> int:
        return self._row_starts[min(row, self.height)]

    def row(self, row: int) -> Content:
        start, end = self._row_starts[row : row + 2]
        number = bisect_right(self._line_starts, start) - 1
        first, line = self._line_starts[number], coloured(self.lines[number])
        return line[start - first : min(end - first, len(line))]

    def find(self, words: str, place: int, *, backwards: bool = False) -> int | None:
        """The first match from `place` on, or the last before it, going round at the end."""
        text, words = self._caseless, _caseless(words)
        if backwards:
            tries = text.rfind(words, 0, place), text.rfind(words)
        else:
            tries = text.find(words, place), text.find(words)
        return next((found for found in tries if found >= 0), None)

    def count(self, words: str, before: int | None = None) -> int:
        return self._caseless.count(_caseless(words), 0, before)

    def matches_on(self, words: str, row: int) -> Iterator[int]:
        """The matches on a row, also those that begin above it or end below it."""
        start, end = self._row_starts[row : row + 2]
        words = _caseless(words)
        place = max(0, start - len(words) + 1)
        while (place := self._caseless.find(words, place, end + len(words) - 1)) >= 0:
            yield place
            place += len(words)


def _caseless(text: str) -> str:
    """Lower the text so that each character keeps its place, as `casefold` and İ would not."""
    return text.replace("İ", "i").lower().replace("ς", "σ")
