"""What the screen asks of a tab."""

from collections.abc import Iterable

from textual.content import Content

from featledger.model.findings import Finding
from featledger.model.snapshot import Entry, Snapshot
from featledger_tui.panes.item_history import last_commit
from featledger_tui.styles import BLANK
from featledger_tui.widgets.rows import Row, RowList
from featledger_tui.widgets.text_pane import Paragraph


class Tab(RowList[Row]):
    """A list with a place in the tab bar. Its id is the name of the action that shows it."""

    is_open = False

    def show(self, snapshot: Snapshot) -> None:
        raise NotImplementedError

    def opened(self) -> None:
        """Called when it has just taken another tab's place."""

    def describe(self, row: Row, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        """The title and the text of the detail pane."""
        raise NotImplementedError

    def entry(self) -> Entry | None:
        """The item that the item keys act on."""
        return None

    def finding(self) -> Finding | None:
        return None

    def review(self) -> Finding | None:
        """The outside edit that the review keys act on."""
        return None

    def commit(self, snapshot: Snapshot) -> str | None:
        """The commit that the row leads to; in full, if it changed the ledger."""
        entry = self.entry()
        return last_commit(entry, snapshot) if entry else None

    def badge(self) -> Content:
        """What follows its name in the tab bar."""
        return BLANK
