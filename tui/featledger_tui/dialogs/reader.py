"""A dialog of text that scrolls."""

from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from featledger_tui.dialogs.modal import Modal
from featledger_tui.keymap import Move
from featledger_tui.styles import key_hints
from featledger_tui.widgets.pane import MOVE_BINDINGS
from featledger_tui.widgets.text_pane import Paragraph, TextPane

_KEYS = key_hints(("j k", "scroll"), ("Esc", "close"))


class Page(TextPane):
    def __init__(self, source: Callable[[], Iterable[Paragraph]]) -> None:
        super().__init__("page")
        self._source = source

    def paragraphs(self) -> Iterable[Paragraph]:
        return self._source()


class Reader(Modal[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "answer(False)", priority=True),
        *MOVE_BINDINGS,
    ]

    def __init__(self, title: Content, keys: Content = _KEYS) -> None:
        super().__init__()
        self._page = Page(self.paragraphs)
        self._page.label(title, keys)

    def paragraphs(self) -> Iterable[Paragraph]:
        raise NotImplementedError

    def compose(self) -> Iterator[Widget]:
        yield self._page

    def action_move(self, name: Move) -> None:
        self._page.go(name)

    def action_answer(self, yes: bool) -> None:
        self.dismiss(yes)

    def on_click(self, event: events.Click) -> None:
        if self.is_active and not self._page.region.contains_point(event.screen_offset):
            self.dismiss(False)
