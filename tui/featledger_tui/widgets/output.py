"""A command's coloured output between a few lines of ours, following its end."""

from collections.abc import Sequence

from rich.text import Text
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from featledger_tui.looks import BLANK
from featledger_tui.widgets.pane import Pane, wrap


class OutputPane(Pane):
    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.following = True
        self._head = self._foot = BLANK
        self._output: Sequence[str] = ()
        self._all: list[Content | str] = []
        self._shift = 0

    def set_text(self, head: Content, output: Sequence[str], foot: Content) -> None:
        """`output` holds no escapes but colours."""
        self._head, self._output, self._foot = head, output, foot
        self._lay_out()

    def _lay_out(self) -> None:
        if not self.columns:
            return
        head, foot = (wrap(text, self.columns) if text else [] for text in (self._head, self._foot))
        self._all = [*head, *self._output, *foot]
        following = self.following
        self.virtual_size = Size(0, len(self._all))
        if following:
            self.scroll_line(len(self._all))
        self.following = following
        self.refresh()

    def rewind(self) -> None:
        self.following, self._shift = True, 0

    def on_resize(self) -> None:
        self._lay_out()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.following = new_value >= self.max_scroll_y

    def do_right(self) -> None:
        self._shift += self.columns // 2
        self.refresh()

    def do_left(self) -> None:
        self._shift = max(0, self._shift - self.columns // 2)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        text = self._all[index] if index < len(self._all) else BLANK
        if isinstance(text, str):
            visible = Text.from_ansi(text)[self._shift : self._shift + 4 * self.columns]
            text = Content.from_rich_text(visible)
        return self.strip(text)
