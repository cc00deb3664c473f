"""Lint's advice, kept current off the UI thread, and the actions that answer it."""

import asyncio
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from featledger.model.items import State
from featledger.model.pacing import in_background, paced
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.wording import Wording
from featledger.store.crash_log import explain

if TYPE_CHECKING:
    from featledger.curate.lint.advice import Advice
    from featledger_tui.handlers.edit import Curating
    from featledger_tui.screen import MainScreen

_REST_SECONDS = 1  # between two passes, so that a busy agent does not keep a core linting


class Advising:
    def __init__(self, screen: "MainScreen", curating: "Curating") -> None:
        self._screen, self._app, self._session = screen, screen.app, screen.session
        self._features, self._curating = screen.deck.features, curating
        self._linted: int | None = None
        self._wanted, self._started = asyncio.Event(), False

    def consider(self) -> None:
        """Call once the first rows are on screen."""
        self._wanted.set()
        if not self._started:
            self._started = True
            self._screen.run_worker(self._keep_current)  # type: ignore[arg-type]

    async def _keep_current(self) -> None:
        while await self._wanted.wait():
            self._wanted.clear()
            if (snapshot := self._screen.snapshot) is None or not snapshot.notes_read:
                continue
            try:
                advice = await asyncio.to_thread(self._lint, snapshot)
            except Exception as error:  # Advice must not end a night's watch.
                self._screen.toasts.tell(f"Lint failed: {explain(error)}")
                advice = None
            if advice is not None:
                self._show(advice)
                await asyncio.sleep(_REST_SECONDS)

    def _show(self, advice: "Iterable[Advice]") -> None:
        self._features.advise(
            [each for each in advice if (each.key, each.rule) not in self._session.dismissed]
        )
        self._screen.redraw()

    @in_background()
    def _lint(self, snapshot: Snapshot) -> "list[Advice] | None":
        """None if no wording, code or dismissal has changed."""
        from featledger.curate.lint.linter import dismissed, lint

        items = tuple(
            hash((each.key, each.state is State.DEPRECATED, Wording.of(each.item)))
            for each in paced(snapshot.entries)
        )
        self._session.dismissed = dismissed(self._session.project)
        source = hash((snapshot.head, snapshot.code_changed, items, frozenset(self._session.dismissed)))
        if source == self._linted:
            return None
        self._linted = source
        return lint(self._session.project, snapshot)

    async def do_dismiss_advice(self, entry: Entry) -> None:
        from featledger.gate import choices
        from featledger_tui.dialogs.dismiss import Dismiss

        async def dismiss(rule: str) -> None:
            await self._session.call(lambda: choices.dismiss(self._session.project, entry.key, rule))
            self._session.dismissed.add((entry.key, rule))
            self._show(chain.from_iterable(self._features.advice.values()))

        await self._app.push_screen(Dismiss(entry, self._features.advice[entry.key], dismiss))

    async def do_fix(self, entry: Entry) -> None:
        from featledger_tui.dialogs.proposal import Proposal

        fix = next(advice.fix for advice in self._features.advice[entry.key] if advice.fix)
        await self._app.push_screen(Proposal(self._curating, self._session, entry, [fix]))

    async def do_assist(self, entry: Entry) -> None:
        from featledger_tui.dialogs.assistant import Asking

        advice = self._features.advice.get(entry.key, [])
        await self._app.push_screen(Asking(self._curating, self._session, entry, advice))
