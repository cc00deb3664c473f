"""What every bordered pane shares."""

from collections.abc import Hashable

from rich.segment import Segment
from textual.binding import Binding
from textual.cache import LRUCache
from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

from featledger_tui.keymap import MOVE_KEYS, Move

# For a screen whose `action_move` hands the move to one of its panes.
MOVE_BINDINGS = [
    Binding(",".join(keys), f"move('{name}')", priority=True) for name, keys in MOVE_KEYS.items()
]


def wrap(text: Content, width: int) -> list[Content]:
    return text.wrap(max(width, 2)) if text.cell_length > width or "\n" in text.plain else [text]


class Pane(ScrollView, can_focus=True, inherit_bindings=False):
    """A bordered pane that draws only its visible lines. Its keys come from the table of actions."""

    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._strips: LRUCache[Hashable, Strip] = LRUCache(1)
        self.auto_links = False  # there are none, and looking for them slows every new line

    @property
    def columns(self) -> int:
        return self.scrollable_content_region.width

    @property
    def page(self) -> int:
        return max(1, self.scrollable_content_region.height)

    def strip(self, text: Content, style: Style | None = None) -> Strip:
        width, style = self.columns, style or self.visual_style
        key = (text.plain, tuple(text.spans), style, width, self.app.theme)
        if (strip := self._strips.get(key)) is None:
            if self._strips.maxsize < (room := 2 * self.size.height):  # a painted line takes 10 kB
                self._strips = LRUCache(room)
            strip = self._strips[key] = self._paint(text, width, style)
        return strip

    def _paint(self, text: Content, width: int, style: Style) -> Strip:
        if not text:
            return Strip.blank(width, self.rich_style)
        # Textual's own way makes a new style for each piece, to say where it is for selecting text.
        first = text.split(allow_blank=True)[0] if "\n" in text.plain else text
        pieces = first.expand_tabs().truncate(width, ellipsis=True, pad=True).render(style, end="")
        segments = (Segment(piece, (style + own).rich_style) for piece, own in pieces)
        return Strip(segments).adjust_cell_length(width, style.rich_style)

    def label(self, title: Content, subtitle: Content | None = None) -> None:
        """Set the border's text. Setting it repaints the pane, so the same text is not set twice."""
        if title.markup != (self.border_title or ""):
            self.border_title = title
        if (subtitle.markup if subtitle else "") != (self.border_subtitle or ""):
            self.border_subtitle = subtitle or None

    def scroll_line(self, y: float) -> None:
        self.scroll_to(y=y, animate=False, immediate=True, force=True)

    def watch_show_vertical_scrollbar(self, shown: bool) -> None:
        # A scrollbar is not told of the scrolling that happened before it appeared.
        if shown:
            self.vertical_scrollbar.position = self.scroll_y

    def move(self, lines: int) -> None:
        self.scroll_line(self.scroll_y + lines)

    def go(self, move: Move) -> None:
        """Move as one of the keys of `MOVE_KEYS` does."""
        page, height = self.page, self.virtual_size.height
        lines = {"down": 1, "up": -1, "page_down": page, "page_up": -page, "top": -height, "bottom": height}
        self.move(lines[move])
