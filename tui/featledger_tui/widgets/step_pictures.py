"""An item's steps, and the pictures of the selected one."""

import asyncio
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from featledger.model.errors import UsageError
from featledger.model.pictures import Gallery, Shot
from featledger.model.text import one_line
from featledger.snapshot.evidence import StepShots, pair_steps
from featledger.store.images import NoImage, read_image
from featledger.views.labels import roughly_ago
from featledger_tui.styles import BAD, DIM, GOOD, line
from featledger_tui.widgets.graphics import cells_for, image_widget, open_outside
from featledger_tui.widgets.rows import RowList

if TYPE_CHECKING:
    from PIL.Image import Image

_PIXELS = (1600, 1600)


class StepPictures(Vertical):
    """Call `show`, hand moves to the pane `steps`, and bind a key to `open_selected`.

    It loads no image library until it has a picture to show.
    """

    DEFAULT_CSS = """
    StepPictures {
        height: 1fr;

        & > _Steps { min-height: 3; max-height: 35%; }
        & > Horizontal { height: 1fr; }
    }
    """

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.steps = _Steps("steps")
        self.steps.after_move = self._show_selected
        self._frames = (_Frame(), _Frame())
        self._shown: list[StepShots] | None = None

    def compose(self) -> Iterator[Widget]:
        yield from (self.steps, Horizontal(*self._frames))

    def show(self, steps: Sequence[str], galleries: Sequence[Gallery]) -> None:
        """Selects where the first gallery failed, or else its first picture. The same again moves nothing."""
        if (rows := pair_steps(steps, galleries)) != self._shown:
            self._shown = rows
            first = [row for row in rows if row.shots and row.shots[0].gallery is galleries[0]]
            self.steps.label(Content("Steps"))
            self.steps.styles.height = len(rows) + 2
            self.steps.set_rows(rows)
            if first:
                self.steps.select(first[0 if galleries[0].good else -1].key)
            self._show_selected()

    def open_selected(self) -> None:
        """Opens the pictures that are shown in the system's viewer."""
        if not any(frame.shot for frame in self._frames):
            self.notify("This step has no picture.", severity="warning")
        for frame in self._frames:
            if frame.shot:
                self.run_worker(self._open(frame.shot))

    async def _open(self, shot: Shot) -> None:
        try:
            # The system chooses a program by a file's content, so it gets only what is a picture.
            await asyncio.to_thread(read_image, shot.picture.path, (1, 1))
            await open_outside(shot.picture.path)
        except NoImage as error:
            self.notify(one_line(f"{error} {shot.picture.path}"), severity="warning", markup=False)
        except UsageError as error:
            self.notify(one_line(error.message), severity="warning", markup=False)

    def _show_selected(self) -> None:
        shots = row.shots if (row := self.steps.selected) else ()
        for at, frame in enumerate(self._frames):
            frame.display = at < max(1, len(shots))
            frame.show(shots[at] if at < len(shots) else None)


class _Steps(RowList[StepShots]):
    def key_of(self, row: StepShots) -> Hashable:
        return row.key

    def draw(self, row: StepShots) -> Content:
        marks = [("▣", GOOD if shot.gallery.good else BAD) for shot in row.shots[:2]]
        number = f"{row.number}. " if row.number else ""
        text = line(row.text, "" if row.shots else DIM)
        return Content.assemble(*marks, " " * (3 - len(marks)), (number, DIM), text)


class _Frame(Container):
    """One picture, as large as there is room, or why it cannot be shown."""

    DEFAULT_CSS = """
    _Frame {
        width: 1fr;
        align: center middle;
        border: round $foreground 25%;
        border-subtitle-color: $text-muted;

        & > Static { text-align: center; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.shot: Shot | None = None
        self._image: Image | None = None

    def show(self, shot: Shot | None) -> None:
        if shot == self.shot and self.children:
            return
        self.shot, self.border_title, self.border_subtitle = shot, None, None
        if shot:
            gallery = shot.gallery
            when = line(f", {roughly_ago(gallery.time)}" if gallery.time else "", DIM)
            self.border_title = line(gallery.title, f"bold {GOOD if gallery.good else BAD}") + when
            self.border_subtitle = line(shot.picture.step)
        self.run_worker(self._load, group="picture", exclusive=True)  # type: ignore[arg-type]

    async def _load(self) -> None:
        # The last picture must not stand under this one's name.
        self._image = None
        await self.remove_children()
        try:
            if self.shot is None:
                raise NoImage("No picture was kept of this step.")
            self._image = await asyncio.to_thread(read_image, self.shot.picture.path, _PIXELS)
            shown: Widget = image_widget(self.app.is_headless)(self._image)
        except NoImage as error:
            shown = Static(line(str(error), DIM))
        self._fit(shown)
        await self.mount(shown)

    def on_resize(self) -> None:
        for child in self.children:
            self._fit(child)

    def _fit(self, shown: Widget) -> None:
        if self._image:
            shown.styles.width, shown.styles.height = cells_for(self._image.size, self.content_size)
