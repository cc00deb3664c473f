"""A question that takes one line of text."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from featledger_tui.dialogs.dialog import Dialog, key_hints
from featledger_tui.dialogs.field import Field


class Ask(Dialog[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "save", priority=True),
        Binding("escape", "cancel", priority=True),
    ]

    def __init__(self, title: str, subject: str, question: str, value: str) -> None:
        self._field = Field(value)
        self._given, self._shown = value, self._field.value.strip()
        super().__init__(
            title, subject, question, key_hints(("Enter", "save"), ("Esc", "cancel")), self._field
        )

    def on_mount(self) -> None:
        self.set_focus(self._field)

    async def action_save(self) -> None:
        if text := await self._field.typed():
            # The field shows tabs and line breaks as other characters; untouched text goes back as it came.
            self.dismiss(self._given if text == self._shown else text)
        else:
            self._field.placeholder = "Type an answer, or press Esc"

    def action_cancel(self) -> None:
        self.dismiss(None)
