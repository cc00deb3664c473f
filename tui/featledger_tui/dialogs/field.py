"""A line to type in."""

import asyncio

from textual import events
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from featledger.model.text import printable


async def edit_in_turn(field: Widget, event: events.Key) -> None:
    """Run an editing key now. Textual would wait until it has bubbled, when later letters are in."""
    for binding in Binding.make_bindings(field.BINDINGS):
        if binding.key == event.key and await field.app.run_action(binding.action, field):
            event.stop().prevent_default()
            return


class Field(Input):
    def __init__(self, value: str, placeholder: str = "") -> None:
        super().__init__(value, placeholder, select_on_focus=False)
        self.cursor_blink = False

    async def on_key(self, event: events.Key) -> None:
        await edit_in_turn(self, event)

    def validate_value(self, value: str) -> str:
        return printable(value).replace("\n", "↵")

    async def typed(self) -> str:
        """The text, once the keys that are still queued for it have arrived."""
        drained = asyncio.Event()
        if self.call_later(drained.set):
            await drained.wait()
        return self.value.strip()
