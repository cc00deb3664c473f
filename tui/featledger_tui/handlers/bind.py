"""Binding commands: to the selected item, or to every item that has none."""

from typing import TYPE_CHECKING

from featledger.gate import transitions
from featledger.model.rules import unbound
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger_tui.handlers.walk_through import Walking

if TYPE_CHECKING:
    from featledger_tui.screen import MainScreen


class Binds:
    def __init__(self, screen: "MainScreen", walking: Walking) -> None:
        self._screen, self._session, self._walking = screen, screen.session, walking

    async def do_bind(self, entry: Entry) -> None:
        from featledger_tui.dialogs.bind import Bind

        def answered(command: str | None) -> None:
            if command:
                outcome = f"{shorten(entry.id, 40)} has its command."
                self._session.write(transitions.bind, entry.key, command, outcome=outcome, confirmed=True)

        assert self._screen.snapshot
        coming = self._session.suggester.suggest(self._screen.snapshot, [entry])
        dialog = Bind(self._session, entry, coming, entry.item.command or "")
        await self._screen.app.push_screen(dialog, answered)

    async def do_bind_all(self) -> None:
        from featledger_tui.dialogs.bind_all import BindAll

        def answered(sweep: bool | None) -> None:
            if sweep:
                self._screen.extracting.verify_all()

        assert self._screen.snapshot
        entries = unbound(self._screen.snapshot)
        coming = self._session.suggester.suggest(self._screen.snapshot, entries)
        await self._screen.app.push_screen(BindAll(self._session, self._walking, entries, coming), answered)
