"""A question that takes one line of text."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from featledger_tui.dialogs.dialog import Dialog
from featledger_tui.dialogs.field import Field
from featledger_tui.styles import key_hints


class Ask(Dialog[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "save", priority=True),
        Binding("escape", "cancel", priority=True),
    ]

    def __init__(self, title: str, subject: str, question: str) -> None:
        self._field = Field("")
        super().__init__(
            title, subject, question, key_hints(("Enter", "save"), ("Esc", "cancel")), self._field
        )

    def on_mount(self) -> None:
        self.set_focus(self._field)

    async def action_save(self) -> None:
        if text := await self._field.typed():
            self.dismiss(text)
        else:
            self._field.placeholder = "Type an answer, or press Esc"

    def action_cancel(self) -> None:
        self.dismiss(None)
