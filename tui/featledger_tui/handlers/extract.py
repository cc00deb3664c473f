"""The way from the workbench to the curation screen, and what follows when items come back from it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.content import Content

from featledger.model.items import State
from featledger.model.snapshot import Entry
from featledger.model.text import plural
from featledger_tui.styles import hint, hints, line

if TYPE_CHECKING:
    from featledger_tui.screen import MainScreen


class Extracting:
    def __init__(self, screen: "MainScreen", kept: Sequence[Entry]) -> None:
        self._screen, self._session = screen, screen.session
        self._kept = {entry.key for entry in kept}  # since the workbench opened
        self._announcing = bool(kept)

    async def do_extract(self) -> None:
        from featledger_tui.extraction.screen import Curation

        def answered(added: list[Entry] | None) -> None:
            if added:
                self._kept |= {entry.key for entry in added}
                self._announcing = True
                self._session.refresh()
                self._screen.deck.activate(self._screen.deck.features)
                self._screen.deck.features.follow(added[0].key)
            elif added is not None:
                self._session.done("What you dropped will not be offered again.")

        assert self._screen.snapshot
        await self._screen.app.push_screen(Curation(self._session, self._screen.snapshot), answered)

    def _unproven(self, entries: Sequence[Entry]) -> list[Entry]:
        waiting = (State.NOT_STARTED, State.FAILING)
        return [entry for entry in entries if entry.key in self._kept and entry.state in waiting]

    def lines(self, width: int) -> list[Content]:
        snapshot = self._screen.snapshot
        if not (self._announcing and snapshot and (entries := self._unproven(snapshot.entries))):
            return []
        bound = sum(bool(entry.item.command) for entry in entries)
        offers = {"verify_all": f"verifies the {bound} with a command"} if bound else {}
        if bound < len(entries):
            offers["bind_all"] = f"binds {len(entries) - bound}"
        keys = (hint(name, words) for name, words in offers.items())
        return [hints(line(f"{plural(len(entries), 'new item')}, not passing yet.", "bold"), *keys)]

    def verify_all(self) -> None:
        """The sweep takes only what is passing, so the items that were just kept are queued one by one."""

        def work() -> None:
            from featledger.snapshot.build import take_snapshot

            # Read afresh, for the commands that were bound a moment ago.
            entries = take_snapshot(self._session.project).entries if self._kept else ()
            queue, bound = self._session.queue(), [entry for entry in entries if entry.item.command]
            kept = self._unproven(bound)
            if not kept or len(kept) < len(bound):
                queue.add_sweep()
            for entry in kept:
                queue.add(entry)

        self._announcing = False
        self._session.submit(work)
