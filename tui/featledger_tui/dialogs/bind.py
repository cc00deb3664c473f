"""The bind dialog: choose, type or try the command that checks one item."""

import asyncio
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from featledger.model.snapshot import Entry
from featledger.model.text import plural, shorten
from featledger_tui import dialog_keys
from featledger_tui.dialogs.field import Field
from featledger_tui.dialogs.offers import offer_lines, wording
from featledger_tui.dialogs.reader import Page
from featledger_tui.dialogs.sheet import Sheet, bindings
from featledger_tui.dialogs.trial import Trial
from featledger_tui.session import Session
from featledger_tui.styles import DIM, WARN, key_hints, line
from featledger_tui.suggester import Offers
from featledger_tui.widgets.bar import Lines

_QUESTION = "Which command fails unless this works? It runs at the project's root."


class Bind(Sheet[str | None]):
    """Asks for a command. Only a key puts a suggestion in the line, so Enter saves nothing unseen."""

    BINDINGS: ClassVar[list[BindingType]] = bindings(dialog_keys.BIND)
    AUTO_FOCUS = "Field"

    def __init__(self, session: Session, entry: Entry, coming: "asyncio.Future[Offers]", value: str) -> None:
        self._suggester, self._entry, self._coming = session.suggester, entry, coming
        self._offers: Offers | None = None
        self._field: Field = Field(value, "type or paste a command")
        self._page, self._trial = Page(lambda: wording(entry, self._field.value)), Trial(session.project)
        self._page.can_focus = False
        self._list = Lines(lambda width: offer_lines(self._offers, entry, self._highlighted, width))
        self._status = Static(line(_QUESTION, DIM))
        self._verbatim = {self._field.value.strip(): value}
        super().__init__(self._page, self._trial, self._list, self._field, self._status)

    def on_mount(self) -> None:
        self.set_focus(self._field)
        self._redraw()
        self.run_worker(self._receive)  # type: ignore[arg-type]

    async def _receive(self) -> None:
        self._offers = await asyncio.shield(self._coming)
        if self._commands:
            self._field.placeholder = "↓ takes a suggestion; or type or paste a command"
        self._redraw()

    @property
    def _commands(self) -> list[str]:
        offered = self._offers.by_key.get(self._entry.key, []) if self._offers else []
        return [offer.command for offer in offered]

    @property
    def _highlighted(self) -> int | None:
        typed = self._as_given(self._field.value.strip())
        return self._commands.index(typed) if typed in self._commands else None

    def _as_given(self, text: str) -> str:
        # The field shows tabs and line breaks as other characters; untouched text goes back as it came.
        return self._verbatim.get(text, text)

    def _redraw(self) -> None:
        keys = [("↓ ↑", "suggestions")] if self._commands else []
        keys += [("Ctrl+T", "try"), ("Enter", "save"), ("Esc", "cancel")]
        self.label(line(f"Bind a command to {shorten(self._entry.id, 40)}"), key_hints(*keys))
        self._list.redraw()

    def on_input_changed(self) -> None:
        self._page.rewrap()
        self._list.redraw()
        self.run_worker(self._count, group="count", exclusive=True, exit_on_error=False)  # type: ignore[arg-type]

    async def _count(self) -> None:
        command = self._as_given(self._field.value.strip())
        self._status.update(line(_QUESTION, DIM))
        if command:
            self._status.update(_matches(await self._suggester.count(command)))

    async def action_pick(self, step: int) -> None:
        await self._field.typed()
        if commands := self._commands:
            highlighted = self._highlighted
            index = min(step, 0) if highlighted is None else highlighted + step
            self.action_choose(index % len(commands))

    def action_choose(self, index: int) -> None:
        self._field.fill(command := self._commands[index])
        self._verbatim[self._field.value.strip()] = command

    async def _command(self) -> str:
        if not (text := await self._field.typed()):
            self._status.update(line("Type a command, or press Esc.", WARN))
        return self._as_given(text)

    async def action_try(self) -> None:
        if command := await self._command():
            self._trial.toggle(command, self._entry.item.cwd)

    async def action_save(self) -> None:
        if command := await self._command():
            self.dismiss(command)


def _matches(count: int | None) -> Content:
    if count is None:
        return line("Its tests cannot be counted without running it. Ctrl+T tries it.", DIM)
    return line(f"Matches {plural(count, 'test')}.") if count else line("Matches no test.", WARN)
