"""Walk-throughs and spot checks: the dialog, then the gate."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from featledger.model import rules
from featledger.model.errors import FeatledgerError
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger_tui.actions import ACTIONS

if TYPE_CHECKING:
    from featledger_tui.dialogs.walk_state import Walk
    from featledger_tui.screen import MainScreen


class Walking:
    def __init__(self, screen: "MainScreen") -> None:
        self._screen, self._session = screen, screen.session
        self._unrecorded: dict[str, Walk] = {}

    async def do_spot_check(self) -> None:
        assert self._screen.snapshot
        if entry := rules.spot_check(self._screen.snapshot):
            self._screen.deck.go_to(entry.key)
            await self.do_attest(entry)

    async def do_attest(self, entry: Entry, then: Callable[[], None] = lambda: None) -> None:
        from featledger_tui.dialogs.walk import WalkThrough
        from featledger_tui.dialogs.walk_state import Walk

        walk = self._unrecorded[entry.key] = self._unrecorded.get(entry.key, Walk(entry)).resumed(entry)

        def answered(record: bool | None) -> None:
            if record:
                self._send(walk)
                then()

        await self._screen.app.push_screen(WalkThrough(walk, self._session.project.root), answered)

    def _send(self, walk: "Walk") -> None:
        self._screen.own_changes.expect(walk.entry.id)
        work = partial(self._record, walk.resumed(walk.entry))
        if walk.failed is None and walk.entry.item.command:
            self._session.enqueue(f"attest {walk.entry.id}", work)
        else:
            self._session.submit(work)

    def _record(self, walk: "Walk", **options: Any) -> None:
        from featledger.gate.attestation import attest

        project, works = self._session.project, walk.failed is None
        try:
            pictures = walk.screenshots(project.root)
            entry = attest(project, walk.entry, walk.report(), pictures, works=works, **options)
        except FeatledgerError as error:
            kept = f"Your note is kept: {ACTIONS['attest'].key} opens it again."
            raise FeatledgerError(f"{error.message.rstrip('.')}. {kept}") from error
        self._unrecorded.pop(entry.key, None)
        name = shorten(entry.id, 40)
        self._session.done(f"{name} is {entry.standing}." if works else f"{name}'s failure is recorded.")
