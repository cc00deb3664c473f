"""Draws a log and the matches of a search in it."""

from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from featledger_tui.styles import BLANK, DIM, WARN, line
from featledger_tui.widgets.log_text import LogText
from featledger_tui.widgets.pane import Pane

_MATCH = "bold $foreground on $warning 35%"
_CURRENT_MATCH = "bold #000000 on $warning"


class LogPane(Pane):
    class Resized(Message):
        """The width has changed, so the text must be folded again."""

    def __init__(self) -> None:
        super().__init__("log")
        self.text = LogText()
        self.words = ""
        self._match: int | None = None
        self._instead = BLANK
        self._following = True

    def clear(self, reason: str) -> None:
        self._instead, self._match, self._following = line(reason, DIM), None, True
        self.show(LogText())

    def show(self, text: LogText) -> None:
        """Show a text, keeping the reader's place, which is the end until they scroll."""
        following, place = self._following, self.top
        self.text = text
        self.virtual_size = Size(0, text.height)
        self.scroll_line(text.height if following else text.row_at(place))
        self._following = following
        if self.words and self._match is None:
            self.search(self.words, self.top)
        elif self._match is not None:
            self._match = text.find(self.words, self._match)
        self.refresh()

    @property
    def top(self) -> int:
        return self.text.start_of(self.scroll_offset.y)

    def search(self, words: str, place: int) -> None:
        self.words = words
        self._go_to(self.text.find(words, place) if words else None)

    def step(self, backwards: bool) -> None:
        """Go to another match: from the current one, or from the top row if that is out of sight."""
        if self._match is None:
            return
        place = self.top
        if self._is_in_view(self._match):
            place = self._match if backwards else self._match + len(self.words)
        self._go_to(self.text.find(self.words, place, backwards=backwards))

    def search_status(self) -> Content:
        if not self.words:
            return BLANK
        if self._match is None:
            return line("no match", WARN)
        number, total = self.text.count(self.words, self._match) + 1, self.text.count(self.words)
        return line(f"match {number:,} of {total:,}", "bold")

    def _is_in_view(self, place: int) -> bool:
        return 0 <= self.text.row_at(place) - self.scroll_offset.y < self.page

    def _go_to(self, match: int | None) -> None:
        self._match = match
        if match is not None and not self._is_in_view(match):
            self.scroll_line(self.text.row_at(match) - self.page // 3)
        self.refresh()

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._following = new_value >= self.max_scroll_y

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        if index >= self.text.height:
            return self.strip(BLANK if index else self._instead)
        row, start = self.text.row(index), self.text.start_of(index)
        for match in self.text.matches_on(self.words, index) if self.words else ():
            style = _CURRENT_MATCH if match == self._match else _MATCH
            row = row.stylize(style, max(0, match - start), match - start + len(self.words))
        return self.strip(row)
