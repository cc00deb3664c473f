"""The filter's line, which takes the footer's place while it is typed."""

from textual.containers import Horizontal
from textual.widgets import Static

from featledger_tui.dialogs.field import Field
from featledger_tui.panes.backlog import BacklogList
from featledger_tui.panes.features import Features
from featledger_tui.styles import KEY, key_hints, line


class FilterBox(Horizontal):
    def __init__(self, tab: Features | BacklogList, placeholder: str) -> None:
        self.tab, self.input, self._finished = tab, Field(tab.filter, placeholder), False
        super().__init__(
            Static(line("/", KEY)), self.input, Static(key_hints(("Enter", "keep"), ("Esc", "clear")))
        )

    def on_input_changed(self) -> None:
        if not self._finished:
            self.tab.set_filter(self.input.value.strip())

    async def finish(self, keep: bool) -> None:
        self._finished = True
        text = await self.input.typed()
        self.tab.set_filter(text if keep else "")
