"""The frame of the dialogs that work on one item: its wording above, their own parts below."""

from collections.abc import Iterable, Iterator

from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget

from featledger_tui.dialog_keys import Key
from featledger_tui.dialogs.modal import Answer, Modal
from featledger_tui.links import Pressed
from featledger_tui.widgets.pane import Pane


def bindings(table: Iterable[Key]) -> list[BindingType]:
    return [Binding(keys, action, priority=True) for key in table for keys, action in key.actions.items()]


class Sheet(Modal[Answer]):
    def __init__(self, *parts: Widget) -> None:
        super().__init__()
        self._box = Vertical(*parts, classes="sheet")

    def compose(self) -> Iterator[Widget]:
        yield self._box

    async def on_pressed(self, message: Pressed) -> None:
        await self.run_action(message.action)

    def label(self, title: Content, keys: Content) -> None:
        self._box.border_title, self._box.border_subtitle = title, keys

    def action_scroll(self, pages: int) -> None:
        """Scroll the lowest pane that is shown."""
        pane = [part for part in self._box.displayed_children if isinstance(part, Pane)][-1]
        pane.move(pages * pane.page)
