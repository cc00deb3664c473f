"""A command's coloured output between a few lines of ours, following its end."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.style import Style
from rich.text import Text
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from featledger_tui.styles import BLANK
from featledger_tui.widgets.pane import Pane, wrap

_COLOUR = re.compile(r"\x1b\[[0-9;:]*m")
_LEAST_FILLERS = [character * 8 for character in "=-_─⎯ "]  # far quicker to look for than the pattern
_FILLER = re.compile(r"={8,}|-{8,}|_{8,}|─{8,}|⎯{8,}|(?<=\S) {8,}")
_GREYS = {7: "default", 8: "default dim", 15: "default"}  # by ANSI colour number


class _Piece(NamedTuple):
    """One screen row of a line of output. Its colours are parsed only if it is drawn."""

    line: str
    start: int
    end: int


@lru_cache(128)
def coloured(line: str) -> Content:
    """Parse the colours. Greys follow the theme: a light one would draw them white on white."""
    text = Text.from_ansi(line)
    for start, end, style in list(text.spans):
        if isinstance(style, Style) and style.color and not style.bgcolor and style.color.number in _GREYS:
            text.stylize(_GREYS[style.color.number], start, end)
    return Content.from_rich_text(text)


def squeezed(line: str, width: int) -> str:
    """Shorten the rules and columns that runners pad to a wider terminal than a pane."""
    padded = len(line) > width and any(map(line.__contains__, _LEAST_FILLERS))
    if not padded or not (runs := len(_FILLER.findall(line))):
        return line
    cut = max(0, -((width - cell_len(_COLOUR.sub("", line).rstrip())) // runs))
    return _FILLER.sub(lambda run: run[0][: max(2, len(run[0]) - cut)], line)


@lru_cache(4096)
def _fold(line: str, width: int) -> list[_Piece]:
    line = squeezed(line, width)
    plain = _COLOUR.sub("", line).rstrip()
    if cell_len(plain) <= width:
        return [_Piece(line, 0, len(plain))]
    ends = accumulate(map(len, chop_cells(plain, width)), initial=0)
    return [_Piece(line, start, end) for start, end in pairwise(ends)]


class OutputPane(Pane):
    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.following = True
        self._head = self._foot = BLANK
        self._output: Sequence[str] = ()
        self._all: list[Content | _Piece] = []

    def set_text(self, head: Content, output: Sequence[str], foot: Content) -> None:
        """Replace what is shown. `output` holds no escapes but colours."""
        self._head, self._output, self._foot = head, output, foot
        self._lay_out()

    def _lay_out(self) -> None:
        if not self.columns:
            return
        head, foot = (wrap(text, self.columns) if text else [] for text in (self._head, self._foot))
        width = self.columns
        self._all = [*head, *(piece for line in self._output for piece in _fold(line, width)), *foot]
        following = self.following
        self.virtual_size = Size(0, len(self._all))
        if following:
            self.scroll_line(len(self._all))
        self.following = following
        self.refresh()

    def rewind(self) -> None:
        self.following = True

    def on_resize(self) -> None:
        self._lay_out()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.following = new_value >= self.max_scroll_y

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        row = self._all[index] if index < len(self._all) else BLANK
        if isinstance(row, _Piece):
            row = coloured(row.line)[row.start : row.end]
        return self.strip(row)
