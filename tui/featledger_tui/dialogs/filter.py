"""The filter's line, which takes the footer's place while it is typed."""

from collections.abc import Callable

from textual.containers import Horizontal
from textual.widgets import Static

from featledger_tui.dialogs.field import Field
from featledger_tui.styles import KEY, key_hints, line


class FilterBox(Horizontal):
    def __init__(self, text: str, placeholder: str, apply: Callable[[str], None]) -> None:
        self.input = Field(text, placeholder)
        self._apply: Callable[[str], None] | None = apply
        super().__init__(
            Static(line("/", KEY)), self.input, Static(key_hints(("Enter", "keep"), ("Esc", "clear")))
        )

    def on_input_changed(self) -> None:
        if self._apply:
            self._apply(self.input.value.strip())

    async def finish(self) -> str:
        self._apply = None
        return await self.input.typed()
