"""A line to type in, and what all the fields of a dialog share."""

import asyncio

from textual import events
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Static

from featledger.model.text import printable
from featledger_tui.styles import DIM, line


async def edit_in_turn(field: Widget, event: events.Key) -> None:
    """Run an editing key now. Textual would wait until it has bubbled, when later letters are in."""
    for binding in Binding.make_bindings(field.BINDINGS):
        if binding.key == event.key and await field.app.run_action(binding.action, field):
            event.stop().prevent_default()
            return


async def wait_for_keys(*fields: Widget) -> None:
    """Wait until the keys that are still queued for these fields have arrived."""
    for field in fields:
        drained = asyncio.Event()
        if field.call_later(drained.set):
            await drained.wait()


def on_one_line(text: str) -> str:
    return printable(text).replace("\n", "↵")


def labelled(name: str, *fields: Widget, id: str | None = None, classes: str | None = None) -> Horizontal:
    return Horizontal(Static(line(name, DIM), classes="name"), *fields, id=id, classes=classes)


class Field(Input):
    def __init__(self, value: str, placeholder: str = "") -> None:
        super().__init__(value, placeholder, select_on_focus=False)
        self.cursor_blink = False

    async def on_key(self, event: events.Key) -> None:
        await edit_in_turn(self, event)

    def validate_value(self, value: str) -> str:
        return on_one_line(value)

    def fill(self, text: str) -> None:
        """Replace the text, and put the cursor at its end."""
        self.value = text
        self.cursor_position = len(self.value)

    async def typed(self) -> str:
        """The text, once the keys that are still queued for it have arrived."""
        await wait_for_keys(self)
        return self.value.strip()
