"""The frame that the questions share, and the plainest of them."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from featledger.model.text import shorten
from featledger_tui.dialogs.modal import Answer, Modal
from featledger_tui.styles import DIM, key_hints, line


class Dialog(Modal[Answer]):
    def __init__(self, title: str, subject: str, question: str, keys: Content, *fields: Widget) -> None:
        super().__init__()
        self._box = Vertical(
            Static(line(shorten(subject, 200), "bold")),
            Static(line(question, DIM), classes="question"),
            *fields,
            classes="dialog",
        )
        self._box.border_title = line(title)
        self._box.border_subtitle = keys

    def compose(self) -> Iterator[Widget]:
        yield self._box


class Confirm(Dialog[bool]):
    """Asks for a yes or a no."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)", priority=True),
        Binding("n,escape", "dismiss(False)", priority=True),
    ]

    def __init__(self, title: str, subject: str, question: str, *, destroys: bool = False) -> None:
        self.destroys = destroys
        super().__init__(title, subject, question, key_hints((self.yes_key, "yes"), ("n", "no")))
