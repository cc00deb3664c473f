"""The kept pictures of an item, beside its steps."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from featledger.model.pictures import Gallery
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger_tui import dialog_keys
from featledger_tui.dialogs.sheet import bindings
from featledger_tui.keymap import Move
from featledger_tui.styles import key_hints, line
from featledger_tui.widgets.bar import Bar, spread
from featledger_tui.widgets.pane import MOVE_BINDINGS
from featledger_tui.widgets.step_pictures import StepPictures


class PictureViewer(ModalScreen[None]):
    DEFAULT_CSS = """
    PictureViewer {
        background: $background;
        overflow: hidden;

        & > Bar { background: $surface; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [*MOVE_BINDINGS, *bindings(dialog_keys.PICTURES)]

    def __init__(self, entry: Entry, galleries: Sequence[Gallery]) -> None:
        super().__init__()
        self._entry, self._galleries = entry, galleries
        self._pictures = StepPictures()
        self._bars = Bar("pictures-header", self._header_lines), Bar("pictures-keys", self._key_lines)

    def compose(self) -> Iterator[Widget]:
        yield from (self._bars[0], self._pictures, self._bars[1])

    def on_mount(self) -> None:
        self._pictures.show(self._entry.item.steps, self._galleries)
        self.on_resize()

    def on_resize(self) -> None:
        for bar in self._bars:
            bar.redraw()

    def _header_lines(self, width: int) -> list[Content]:
        name = line(shorten(self._entry.id, 30), "bold") + "  " + line(self._entry.item.title)
        return [name.truncate(width, ellipsis=True)]

    def _key_lines(self, width: int) -> list[Content]:
        keys = key_hints(("j k", "step"), ("Enter", "open in the system's viewer"))
        return [spread(keys, key_hints(("q", "close")), width)]

    def action_move(self, name: Move) -> None:
        self._pictures.steps.go(name)

    def action_open(self) -> None:
        self._pictures.open_selected()

    def action_close(self) -> None:
        self.dismiss()
