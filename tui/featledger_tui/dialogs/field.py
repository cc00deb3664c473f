"""A line to type in."""

import asyncio

from textual.widgets import Input

from featledger.model.text import printable


class Field(Input):
    def __init__(self, value: str, placeholder: str = "") -> None:
        super().__init__(value, placeholder, select_on_focus=False, compact=True)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        return printable(value).replace("\n", "↵")

    async def typed(self) -> str:
        """The text, once the keys that are still queued for it have arrived."""
        drained = asyncio.Event()
        if self.call_later(drained.set):
            await drained.wait()
        return self.value.strip()
