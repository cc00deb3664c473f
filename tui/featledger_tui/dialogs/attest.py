"""The walk-through: tick off an item's steps, and say what was seen."""

from collections.abc import Awaitable, Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from featledger.model.errors import UsageError
from featledger.model.items import State
from featledger.model.runs import Verdict
from featledger.model.text import plural, shorten
from featledger.views.labels import roughly_ago
from featledger.views.running_app import RunningApp
from featledger_tui import dialog_keys
from featledger_tui.dialogs.attest_state import Walk
from featledger_tui.dialogs.field import Field, labelled
from featledger_tui.dialogs.reader import Page
from featledger_tui.dialogs.sheet import Sheet, bindings
from featledger_tui.keymap import WatchesKeys
from featledger_tui.links import clickable
from featledger_tui.panes.notices import app_lines
from featledger_tui.styles import BAD, BLANK, BUSY, CURSOR, DIM, WARN, key_hints, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_WHILE_TYPING = ("turn", "record", "cancel", "choose")
_BOUND = {name for key in dialog_keys.WALK for names in key.actions for name in names.split(",")}


class AttestDialog(WatchesKeys, Sheet[bool]):
    """Fills in `walk`, and answers whether to record it."""

    BINDINGS: ClassVar[list[BindingType]] = bindings(dialog_keys.WALK)
    AUTO_FOCUS = ""

    def __init__(
        self, walk: Walk, root: Path, app: RunningApp, switch_app: Callable[[], Awaitable[None]]
    ) -> None:
        self._running_app, self._switch_app = app, switch_app
        self._walk, self._root = walk, root
        self._cursor = walk.failed if walk.failed is not None else next(iter(walk.open_steps), 0)
        self._page, self._status = Page(self._paragraphs), Static(classes="status")
        self._note = Field(walk.note, "what you saw")
        self._pictures = Field(walk.pictures, "paths, if any; or drop the files here")
        self._complained_of: tuple[str, str] | None = None  # what the fields held
        super().__init__(
            self._page,
            self._status,
            labelled("Note", self._note, classes="labelled"),
            labelled("Screenshots", self._pictures, classes="labelled"),
        )

    def on_mount(self) -> None:
        self._go(self._note if self._walk.decided else self._page)

    def on_descendant_focus(self) -> None:
        self._label()
        self._page.rewrap()

    def before_key(self, key: str, printable: bool) -> None:
        """Send other characters to the note, so that starting on it early ticks and fails no steps."""
        if self.focused is self._page and printable and key not in _BOUND:
            self._note.cursor_position = len(self._note.value)
            self._go(self._note)

    def on_input_changed(self) -> None:
        if self._complained_of not in (None, (self._note.value, self._pictures.value)):
            self._say("")

    def _say(self, complaint: str) -> None:
        self._complained_of = (self._note.value, self._pictures.value) if complaint else None
        self._status.update(line(complaint, WARN) if complaint else self._standing())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.focused is self._page or action in _WHILE_TYPING

    def _introduction(self) -> Iterator[Paragraph]:
        entry = self._walk.entry
        item, run = entry.item, entry.last_run
        yield prose(item.title, "bold")
        if item.steps and item.description != item.title:
            yield prose(item.description)
        if run and run.by_person and run.verdict is Verdict.FAIL:
            # A blocked item's note is the reason for its block, and the run keeps only the start of ours.
            note = entry.note if entry.note and entry.state is not State.BLOCKED else run.line
            yield line(f"It failed for a person, {roughly_ago(run.started)}:", BAD) + " " + line(note)
        else:
            yield line(f"Last check: {roughly_ago(run.started)}." if run else "No check yet.", DIM)
        yield from app_lines(self._running_app)
        yield BLANK

    def show_app(self) -> None:
        self._page.rewrap()

    async def action_app(self) -> None:
        await self._switch_app()

    def _paragraphs(self) -> Iterator[Paragraph]:
        yield from self._introduction()
        walk = self._walk
        for index, step in enumerate(walk.steps):
            here = index == self._cursor and self.focused is self._page
            box = ("[✗]", BAD) if index == walk.failed else ("[✓]", BUSY) if index in walk.ticked else "[ ]"
            number = f" {index + 1:>{len(str(len(walk.steps)))}}. "
            lead = Content.assemble(CURSOR if here else " ", box, (number, DIM))
            text = prose(step, "bold" if here else "")
            yield Hanging(
                clickable(lead, f"choose({index}, True)"), clickable(text, f"choose({index}, False)")
            )

    def _standing(self) -> Content:
        walk = self._walk
        if walk.failed is not None:
            effect = "demotes it" if walk.entry.state is State.PASSING else "records that"
            return line(f"Step {walk.failed + 1} failed. Say what happened: Enter {effect}.", BAD)
        if walk.open_steps:
            return line(f"{len(walk.ticked)} of {plural(len(walk.steps), 'step')} ticked", DIM)
        first = ", unless its command fails" if walk.entry.item.command else ""
        return line(f"Every step works. Say what you saw: Enter attests it{first}.", BUSY)

    def _label(self) -> None:
        if self.focused is self._page:
            keys = [("Space", "works"), ("f", "fails"), ("j k", "move"), ("@", "app"), ("Tab", "note")]
        else:
            keys = [("Enter", "record"), ("Tab", "screenshots" if self.focused is self._note else "steps")]
        title = line(f"Attest {shorten(self._walk.entry.id, 40)}")
        self.label(title, key_hints(*keys, ("Esc", "close")))

    def _go(self, part: Widget, complaint: str = "") -> None:
        self.set_focus(part)
        self._label()
        self._say(complaint)
        self._page.rewrap()
        above = len(list(self._introduction())) + self._cursor
        self._page.reveal(islice(self._paragraphs(), above + 1), from_top=self._cursor == 0)

    def action_move(self, step: int) -> None:
        self._cursor = max(0, min(self._cursor + step, len(self._walk.steps) - 1))
        self._go(self._page)

    def action_choose(self, index: int, on_its_box: bool) -> None:
        self.action_move(index - self._cursor)
        if on_its_box:
            self.action_tick()

    def action_tick(self) -> None:
        walk, index = self._walk, self._cursor
        walk.ticked ^= {index}
        if walk.failed == index:
            walk.failed = None
        if left := walk.open_steps:
            self._cursor = next((other for other in left if other >= index), left[0])
        self._go(self._page if left else self._note)

    def action_fail(self) -> None:
        walk = self._walk
        walk.ticked.discard(self._cursor)
        walk.failed = None if walk.failed == self._cursor else self._cursor
        self._go(self._page if walk.failed is None else self._note)

    async def _keep(self) -> None:
        self._walk.note, self._walk.pictures = await self._note.typed(), await self._pictures.typed()

    async def action_turn(self, step: int) -> None:
        await self._keep()
        ring: list[Widget] = [self._page, self._note, self._pictures]
        self._go(ring[(ring.index(self.focused or self._page) + step) % len(ring)])

    async def action_record(self) -> None:
        await self._keep()
        walk = self._walk
        if not walk.decided:
            self._cursor = walk.open_steps[0]
            self._go(self._page, f"Step {self._cursor + 1} is not ticked. Attesting needs every step.")
        elif not walk.note:
            self._go(self._note, "To attest an item, write a note that says what you saw.")
        else:
            try:
                walk.screenshots(self._root)
            except UsageError as error:
                self._go(self._pictures, error.message)
            else:
                self.dismiss(True)

    async def action_cancel(self) -> None:
        await self._keep()
        self.dismiss(False)
