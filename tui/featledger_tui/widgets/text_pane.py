"""A pane of paragraphs, wrapped only as far as anyone has scrolled."""

import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip

from featledger_tui.keymap import Move
from featledger_tui.styles import BLANK
from featledger_tui.widgets.pane import Pane, wrap

_WRAP_AT_ONCE = 4000  # characters
_READ_AHEAD = 1000  # lines that one jump to the bottom lays out


class Hanging(NamedTuple):
    """Text that wraps beside its lead, as a list item does beside its bullet."""

    lead: Content
    text: Content


Paragraph = Content | Hanging


def _lines(paragraphs: Iterable[Paragraph], width: int) -> Iterator[Content]:
    for paragraph in paragraphs:
        lead, text = paragraph if isinstance(paragraph, Hanging) else (BLANK, paragraph)
        indent = Content(" " * lead.cell_length)
        for start in range(0, max(1, len(text)), _WRAP_AT_ONCE):
            piece = text[start : start + _WRAP_AT_ONCE] if len(text) > _WRAP_AT_ONCE else text
            for part in wrap(piece, width - lead.cell_length):
                yield lead + part
                lead = indent


class TextPane(Pane):
    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._wrapped: list[Content] = []
        self._pending: Iterator[Content] = iter(())
        self._wrapped_for = (0, 0)  # columns and lines
        self.follows_end = False  # as a log does

    @property
    def is_at_end(self) -> bool:
        return self.scroll_offset.y + self.page >= len(self._wrapped)

    def paragraphs(self) -> Iterable[Paragraph]:
        raise NotImplementedError

    def rewrap(self) -> None:
        self._wrap()
        self.refresh()

    def _wrap(self) -> None:
        self._wrapped, self._wrapped_for = [], (self.columns, self.page)
        self._pending = _lines(self.paragraphs(), self.columns) if self.columns else iter(())
        self._wrap_to(sys.maxsize if self.follows_end else self.scroll_offset.y + 2 * self.page)
        if self.follows_end:
            self.scroll_line(len(self._wrapped))

    def _wrap_to(self, count: int) -> None:
        while len(self._wrapped) < count and (part := next(self._pending, None)) is not None:
            self._wrapped.append(part)
        self.virtual_size = Size(self.columns, len(self._wrapped))

    def shows(self, paragraphs: Iterable[Paragraph]) -> bool:
        """Whether all of these are on screen, or have been scrolled past."""
        seen = {text.plain for text in self._wrapped[: self.scroll_offset.y + self.page]}
        return self.display and all(text.plain in seen for text in _lines(paragraphs, self.columns))

    def reveal(self, leading: Iterable[Paragraph], from_top: bool) -> None:
        """Scroll to the last of the leading paragraphs."""
        *above, last = leading
        start = sum(1 for _ in _lines(above, self.columns))
        end = start + sum(1 for _ in _lines([last], self.columns))
        self._wrap_to(end + self.page)
        if self.columns:
            self.scroll_line(min(max(0 if from_top else self.scroll_offset.y, end + 1 - self.page), start))

    def render_lines(self, crop: Region) -> list[Strip]:
        # The news of a new size comes only after the first paint in it.
        if self._wrapped_for != (self.columns, self.page):
            self._wrap()
        return super().render_lines(crop)

    def on_resize(self) -> None:
        if self._wrapped_for != (self.columns, self.page):
            self.rewrap()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._wrap_to(round(new_value) + 2 * self.page)
        self.follows_end = self.follows_end and self.is_at_end

    def go(self, move: Move) -> None:
        if move == "bottom":
            self._wrap_to(len(self._wrapped) + _READ_AHEAD)
        super().go(move)

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        return self.strip(self._wrapped[index] if index < len(self._wrapped) else BLANK)
