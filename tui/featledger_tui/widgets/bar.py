"""Unbordered lines that are laid out for the width they get."""

from collections.abc import Callable, Iterable, Sequence

from textual.content import Content
from textual.widgets import Static

from featledger_tui.widgets.pane import wrap


def spread(left: Content, right: Content, width: int) -> Content:
    """Both ends of one line. The left gives way."""
    return left.truncate(max(1, width - right.cell_length - 2), ellipsis=True, pad=True) + "  " + right


def fitting(wordings: Iterable[Content], width: int) -> Content:
    """The first that fits; else the last, cut."""
    text = Content()
    for text in wordings:
        if text.cell_length <= width:
            break
    return text.truncate(max(1, width), ellipsis=True)


class Lines(Static):
    """Lines in a dialog, which learns its width only once it is laid out."""

    ALLOW_SELECT = False

    def __init__(self, lines: Callable[[int], Sequence[Content]]) -> None:
        super().__init__()
        self._lines = lines

    def redraw(self) -> None:
        if self.size.width:
            self.update(Content("\n").join(self._lines(max(8, self.size.width))))

    def on_resize(self) -> None:
        self.redraw()


class Bar(Static):
    """Lines that repaint only when their text has changed, and take no room while there is none."""

    ALLOW_SELECT = False

    def __init__(self, id: str, lines: Callable[[int], Sequence[Content]]) -> None:
        super().__init__(id=id)
        self._lines = lines
        self._shown: list[Content] = []
        self._width = 0

    def redraw(self) -> None:
        width = self.app.size.width - self.styles.gutter.width
        lines = [part for text in self._lines(width) for part in wrap(text, width)]
        self.display = bool(lines)
        # A screen that was covered during a resize has measured the old lines in the new width.
        resized = len(lines) != len(self._shown) or width != self._width
        if resized or not all(map(Content.is_same, lines, self._shown)):
            self._shown, self._width = lines, width
            self.update(Content("\n").join(lines), layout=resized)
