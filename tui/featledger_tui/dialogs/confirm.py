"""A yes or a no."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from featledger_tui.dialogs.dialog import Dialog
from featledger_tui.styles import key_hints


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)", priority=True),
        Binding("n,escape", "answer(False)", priority=True),
    ]

    def __init__(self, title: str, subject: str, question: str) -> None:
        super().__init__(title, subject, question, key_hints(("y", "yes"), ("n", "no")))

    def action_answer(self, yes: bool) -> None:
        self.dismiss(yes)
