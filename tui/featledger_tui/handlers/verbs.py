"""The actions that write or run: ask for what the gate needs, then call it off the UI thread."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from featledger.gate import transitions
from featledger.model.snapshot import Entry
from featledger.model.text import shorten

if TYPE_CHECKING:
    from featledger_tui.screen import MainScreen


class Verbs:
    def __init__(self, screen: "MainScreen") -> None:
        self._screen, self._app, self._session = screen, screen.app, screen.session

    def do_verify(self, entry: Entry) -> None:
        self._session.submit(lambda: self._session.queue().add(entry))

    def do_verify_all(self) -> None:
        if self._screen.deck.features.narrowed:
            self._screen.toasts.tell("Rechecking the whole list, not only what the filter shows.")
        self._screen.extracting.verify_all()

    def do_blame(self, entry: Entry) -> None:
        def work(**options: Any) -> None:
            from featledger.blame.search import blame

            found = blame(self._session.project, entry.key, **options)
            self._session.done(f"{shorten(entry.id, 40)}: {found.message}", in_detail=True)

        self._session.enqueue(f"blame {entry.id}", work)

    def do_cancel(self) -> None:
        self._session.submit(lambda: self._session.queue().cancel())

    def do_start(self, entry: Entry) -> None:
        self._write("start", entry, "is active")

    def do_unblock(self, entry: Entry) -> None:
        self._write("unblock", entry, "is no longer blocked")

    async def do_block(self, entry: Entry) -> None:
        await self._ask(
            "Block",
            entry,
            "What is in the way? The agent reads this.",
            lambda reason: self._write("block", entry, "is blocked", reason),
        )

    async def do_claim(self, entry: Entry) -> None:
        await self._ask(
            "Claim",
            entry,
            "What did you see? It becomes passing as a claim, which is not proof.",
            lambda note: self._write("claim", entry, "is claimed", note),
        )

    async def _ask(self, verb: str, entry: Entry, question: str, then: Callable[[str], None]) -> None:
        from featledger_tui.dialogs.ask import Ask

        def answered(text: str | None) -> None:
            if text is not None:
                then(text)

        await self._app.push_screen(Ask(f"{verb} {entry.id}", entry.item.title, question), answered)

    def _write(self, verb: str, entry: Entry, outcome: str, *details: str) -> None:
        self._screen.own_changes.expect(entry.id)
        self._session.write(
            getattr(transitions, verb), entry.key, *details, outcome=f"{shorten(entry.id, 40)} {outcome}."
        )
