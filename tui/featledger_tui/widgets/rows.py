"""The list widget behind every list."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.cells import cell_len
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.style import Style

from featledger.model.records import record
from featledger_tui.styles import BLANK, CURSOR, DIM, FAINT, line
from featledger_tui.widgets.pane import Pane, wrap

Row = TypeVar("Row")


def column_width(texts: Iterable[str]) -> int:
    """A width for all but the outliers, which should not cost every row its room."""
    widths = sorted([len(text) if text.isascii() else cell_len(text) for text in texts]) or [0]
    usual = widths[(len(widths) - 1) * 4 // 5]
    return max(width for width in widths if width <= usual + 4)


def cell(text: Content, width: int, limit: int) -> Content:
    """Pad text to its column. An outlier sticks out, up to the limit."""
    return text.truncate(min(max(width, text.cell_length), limit), ellipsis=True, pad=True)


@record
class Heading:
    """A row that names a group. The cursor steps over it."""

    text: str
    count: int
    style: str = ""
    note: str = ""


class RowList(Pane, Generic[Row]):
    """A cursor over rows. The selection follows its row's key through every change of the list."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor"}

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.rows: Sequence[Row | Heading] = ()
        self.cursor = 0
        self.moved = False  # whether anyone has put the cursor where it is
        self.when_empty = Content.styled("Loading…", DIM)
        # Not a message: that would arrive after the list is painted, and what follows would wait a frame.
        self.after_move: Callable[[], None] = lambda: None
        self._places: dict[Hashable, int] = {}
        self._wanted: Hashable = None

    def key_of(self, row: Row) -> Hashable:
        raise NotImplementedError

    def draw(self, row: Row) -> Content:
        raise NotImplementedError

    def row_at(self, y: int) -> int:
        """The index of the row on this line of the pane."""
        return y + self.scroll_offset.y

    @property
    def selected(self) -> Row | None:
        row = self.rows[self.cursor] if self.rows else None
        return None if isinstance(row, Heading) else row

    def set_rows(self, rows: Sequence[Row | Heading]) -> None:
        on_screen = self.cursor - self.scroll_offset.y
        self.rows = rows
        self._places = {self.key_of(row): n for n, row in enumerate(rows) if not isinstance(row, Heading)}
        self.cursor = self._places.get(self._wanted, self._nearest(self.cursor, 1))
        if (row := self.selected) is not None:
            self._wanted = self.key_of(row)
        self.virtual_size = Size(0, len(rows))
        if self.scroll_offset.y or 0 <= on_screen < self.page <= self.cursor:
            self.scroll_line(self.cursor - on_screen)
        self.refresh()

    def rewind(self) -> None:
        self.cursor, self.moved = self._nearest(0, 1), False
        self._wanted = None if (row := self.selected) is None else self.key_of(row)
        self.scroll_line(0)

    def select(self, key: Hashable) -> bool:
        if key in self._places:
            self._go(self._places[key])
        return key in self._places

    def move(self, lines: int) -> None:
        self._go(self._nearest(self.cursor + lines, -1 if lines < 0 else 1))

    def _nearest(self, index: int, direction: int) -> int:
        index = max(0, min(index, len(self.rows) - 1))
        for step in (direction, -direction) if self.rows else ():
            for place in range(index, len(self.rows) if step > 0 else -1, step):
                if not isinstance(self.rows[place], Heading):
                    return place
        return index

    def _go(self, index: int) -> None:
        before, self.cursor, self.moved = self.cursor, index, True
        self.move_shown(before)
        if (row := self.selected) is not None:
            self._wanted = self.key_of(row)
        self._reveal()
        self.after_move()

    def move_shown(self, before: int) -> None:
        """Repaint the rows that the cursor has left and reached."""
        for changed in (before, self.cursor):
            self.refresh(Region(0, changed - self.scroll_offset.y, self.size.width, 1))

    def _reveal(self) -> None:
        # One row of margin shows what comes next, and the heading above a group's first row.
        margin = 1 if self.page > 3 else 0
        lowest, highest = self.cursor + margin + 1 - self.page, self.cursor - margin
        self.scroll_line(min(max(self.scroll_offset.y, lowest), highest))

    def on_resize(self) -> None:
        self._reveal()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (index := self.row_at(offset.y)) < len(self.rows):
            self._go(self._nearest(index, 1))

    def is_on_cursor(self, event: events.Click) -> bool:
        offset = event.get_content_offset(self)
        return bool(self.rows) and offset is not None and self.row_at(offset.y) == self.cursor

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        if not self.rows:
            lines = wrap(self.when_empty, self.columns)
            return self.strip(lines[y] if y < len(lines) else BLANK)
        if index >= len(self.rows):
            return self.strip(BLANK)
        row = self.rows[index]
        if isinstance(row, Heading):
            name = Content.assemble(line(row.text, f"bold {row.style}"), (f" {row.count} ", DIM))
            if row.note:
                name += Content.assemble(("── ", FAINT), line(row.note, DIM), " ")
            return self.strip(name + Content.styled("─" * (self.columns - name.cell_length), FAINT))
        return self.row_strip(index, self.draw(row))

    def row_strip(self, index: int, text: Content) -> Strip:
        if index == self.cursor:
            selected = self.get_visual_style("rows--cursor")
            if self.app.no_color and self.has_focus:
                selected += Style(reverse=True)  # `get_visual_style` would drop it
            return self.strip(CURSOR + text, selected)
        return self.strip(Content(" ") + text)
