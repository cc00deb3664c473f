"""The actions that write or run: ask for what the gate needs, then call it off the UI thread."""

from collections.abc import Callable
from typing import Any

from textual.app import App

from featledger.model.text import shorten
from featledger.model.view import Entry
from featledger_tui.session import Session


class Verbs:
    def __init__(self, app: App[Any], session: Session) -> None:
        self._app = app
        self._session = session

    def do_verify(self, entry: Entry) -> None:
        self._session.submit(lambda: self._session.queue().add(entry))

    def do_verify_all(self) -> None:
        self._session.submit(lambda: self._session.queue().add_sweep())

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

    async def do_bind(self, entry: Entry) -> None:
        await self._ask(
            "Bind a command to",
            entry,
            "Which command fails unless this works? It runs at the project's root.",
            lambda command: self._write("bind", entry, "has its command", command, confirmed=True),
            entry.item.command or "",
        )

    async def do_deprecate(self, entry: Entry) -> None:
        from featledger_tui.dialogs.confirm import Confirm

        def answered(yes: bool | None) -> None:
            if yes:
                self._write("deprecate", entry, "is deprecated")

        question = "Retire it? It stays in the ledger, so that nobody rebuilds it."
        await self._app.push_screen(Confirm(f"Deprecate {entry.id}", entry.item.title, question), answered)

    async def _ask(
        self, verb: str, entry: Entry, question: str, then: Callable[[str], None], value: str = ""
    ) -> None:
        from featledger_tui.dialogs.ask import Ask

        def answered(text: str | None) -> None:
            if text is not None:
                then(text)

        await self._app.push_screen(Ask(f"{verb} {entry.id}", entry.item.title, question, value), answered)

    def _write(self, verb: str, entry: Entry, outcome: str, *details: str, **options: bool) -> None:
        def work() -> None:
            from featledger import gate

            getattr(gate, verb)(self._session.project, entry.key, *details, **options)
            self._session.refresh()
            self._app.notify(f"{shorten(entry.id, 40)} {outcome}.", markup=False, timeout=2)

        self._session.submit(work)
