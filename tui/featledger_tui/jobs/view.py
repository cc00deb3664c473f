"""What the Run tab asks of each of its lists."""

from collections.abc import Hashable, Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual.content import Content

from featledger.model.snapshot import Entry, Snapshot
from featledger_tui.styles import BLANK, DIM, joined, line
from featledger_tui.widgets.text_pane import Hanging, Paragraph

Row = TypeVar("Row")


class View(Generic[Row]):
    name: ClassVar[str]

    def applies(self, snapshot: Snapshot) -> bool:
        """Whether it is among the tab's lists now."""
        return True

    def rows(self, snapshot: Snapshot) -> Sequence[Row]:
        raise NotImplementedError

    def key_of(self, row: Row) -> Hashable:
        raise NotImplementedError

    def draw(self, row: Row, width: int) -> Content:
        raise NotImplementedError

    def describe(self, row: Row, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        raise NotImplementedError

    def when_empty(self) -> Content:
        raise NotImplementedError

    def header(self, width: int) -> Content:
        """The names of its columns, if it is a table."""
        return BLANK

    def waiting(self, snapshot: Snapshot) -> int:
        """How many of its rows wait for a person."""
        return 0

    def entry(self, row: Row, snapshot: Snapshot) -> Entry | None:
        return None


def table_line(lead: Content, middle: Content, figures: Iterable[tuple[str, int]], width: int) -> Content:
    """The figures stand on the right, each in its width, and the middle gives way."""
    right = joined((Content(text.rjust(size)) for text, size in figures), " ")
    room = max(1, width - lead.cell_length - right.cell_length - 2)
    return Content.assemble(lead, middle.truncate(room, ellipsis=True, pad=True), " ", right)


def padded(text: Content, width: int) -> Content:
    return text.truncate(width - 1, ellipsis=True, pad=True) + " "


def fact(name: str, text: str) -> Hanging:
    return Hanging(padded(line(name, DIM), 10), line(text))
