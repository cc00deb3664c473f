"""The selected row of the open tab, in full."""

from collections.abc import Hashable, Iterable
from typing import Any

from textual.content import Content

from featledger.model.view import Snapshot
from featledger_tui.looks import DIM, line
from featledger_tui.panes.tab import Tab
from featledger_tui.widgets.text_pane import Paragraph, TextPane


class Detail(TextPane):
    def __init__(self) -> None:
        super().__init__("detail")
        self._source: tuple[Tab[Any], Any, Snapshot] | None = None
        self._subject: Hashable = None
        self.label(Content("Detail"))

    def show(self, tab: Tab[Any], snapshot: Snapshot) -> None:
        row = tab.selected
        self._source = None if row is None else (tab, row, snapshot)
        subject = None if row is None else (tab.id, tab.key_of(row))
        if subject != self._subject:
            self._subject = subject
            self.scroll_line(0)
        self.label(line("Detail" if row is None else tab.describe(row, snapshot)[0]))
        self.rewrap()

    def paragraphs(self) -> Iterable[Paragraph]:
        if self._source is None:
            return [line("Nothing is selected.", DIM)]
        tab, row, snapshot = self._source
        return tab.describe(row, snapshot)[1]
