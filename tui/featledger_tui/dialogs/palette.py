"""Any action by name. Textual's own palette searches in the background, so a quick Enter runs an old hit."""

import re
from collections.abc import Awaitable, Callable
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content

from featledger_tui.dialogs.field import Field
from featledger_tui.dialogs.sheet import Sheet
from featledger_tui.keymap import ACTIONS, Action, Move, Where
from featledger_tui.styles import DIM, KEY, key_hints, line
from featledger_tui.widgets.rows import RowList, cell


def _starts_a_word(start: str, text: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(start)}", text, re.IGNORECASE) is not None


def matching(text: str, here: Callable[[Action[Any]], bool]) -> list[Action[Any]]:
    """The actions named so, then those described so; among equals, those that work here first."""
    text = text.casefold()
    found = [
        action
        for action in ACTIONS.values()
        if action.where is not Where.PANE and action.name != "palette" and not action.withheld
        if all(_starts_a_word(word, f"{action.label} {action.help}") for word in text.split())
    ]

    def rank(action: Action[Any]) -> tuple[bool, ...]:
        label = action.label.casefold()
        return label != text, not label.startswith(text), text not in label, not here(action)

    return sorted(found, key=rank)


class _Hits(RowList[Action[Any]], can_focus=False):
    def key_of(self, row: Action[Any]) -> str:
        return row.name

    def draw(self, row: Action[Any]) -> Content:
        return cell(line(row.key, KEY), 7, 7) + cell(line(row.label), 15, 15) + line(row.help, DIM)


class Palette(Sheet[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", priority=True),
        Binding("escape", "dismiss", priority=True),
        Binding("down", "move('down')", priority=True),
        Binding("up", "move('up')", priority=True),
        Binding("pagedown", "move('page_down')", priority=True),
        Binding("pageup", "move('page_up')", priority=True),
    ]

    def __init__(self, here: Callable[[Action[Any]], bool], then: Callable[[str], Awaitable[None]]) -> None:
        self._here, self._then = here, then
        self._field, self._hits = Field("", "an action's name, or words of what it does"), _Hits("page")
        self._hits.when_empty = line("No action matches.", DIM)
        self._sought: str | None = None
        super().__init__(self._field, self._hits)

    def on_mount(self) -> None:
        self.label(Content("Commands"), key_hints(("Enter", "run"), ("↓ ↑", "choose"), ("Esc", "close")))
        self.set_focus(self._field)
        self._seek("")

    def _seek(self, text: str) -> None:
        if text != self._sought:
            self._sought = text
            self._hits.set_rows(matching(text, self._here))
            self._hits.rewind()

    def on_input_changed(self) -> None:
        self._seek(self._field.value.strip())

    def on_click(self, event: events.Click) -> None:
        if event.chain == 1 and event.widget is self._hits and self._hits.is_on_cursor(event):
            self.app.simulate_key("enter")

    async def action_move(self, name: Move) -> None:
        self._seek(await self._field.typed())
        self._hits.go(name)

    async def action_choose(self) -> None:
        self._seek(await self._field.typed())
        if action := self._hits.selected:
            self.dismiss()
            # Not left to a callback of the dismissal, which would come after the keys typed ahead.
            await self._then(action.name)
