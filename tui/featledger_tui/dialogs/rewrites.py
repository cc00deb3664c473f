"""The assistant's wordings for several items, asked for in one go and shown one diff at a time."""

import asyncio
from collections.abc import Iterator, Sequence
from threading import Event
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.store.crash_log import explain
from featledger_tui import dialog_keys
from featledger_tui.dialogs.assistant import ask_assistant
from featledger_tui.dialogs.proposal import Proposal
from featledger_tui.dialogs.sheet import bindings
from featledger_tui.styles import BLANK, BUSY, DIM, line, prose
from featledger_tui.widgets.text_pane import Paragraph
from featledger_tui.workspace import Workspace

_AT_ONCE = 3


class Rewrites(Proposal):
    BINDINGS: ClassVar[list[BindingType]] = bindings(dialog_keys.REWRITES)

    def __init__(self, ui: Workspace, entries: Sequence[Entry]) -> None:
        super().__init__(ui, (), entries[0])
        self._ui, self._entries, self._place, self._cancel = ui, entries, 0, Event()
        self._answers: dict[str, tuple[list[Wording], str]] = {}  # by key: the parts, or the problem

    def on_mount(self) -> None:
        self.run_worker(self._ask_all)  # type: ignore[arg-type]

    def on_unmount(self) -> None:
        self._cancel.set()

    async def _ask_all(self) -> None:
        turns = asyncio.Semaphore(_AT_ONCE)

        async def ask(entry: Entry) -> None:
            advice = self._ui.deck.features.advice.get(entry.key, [])
            split = any(each.rule == "too_broad" for each in advice)
            async with turns:
                try:
                    answer = await ask_assistant(self._ui, entry, advice, split, self._cancel), ""
                except Exception as error:
                    answer = [], explain(error)
            self._answers[entry.key] = answer
            if entry is self._entry:
                self._turn_to(self._place)

        await asyncio.gather(*map(ask, self._entries))

    def _turn_to(self, place: int) -> None:
        self._place, self._entry = place, self._entries[place]
        self._parts, self._problem = self._answers.get(self._entry.key, ([], ""))
        self._redraw()
        self._page.go("top")

    def _leave(self, saved: bool) -> None:
        if self._place + 1 < len(self._entries):
            self._turn_to(self._place + 1)
        else:
            self._ui.deck.features.unmark()
            self.dismiss(saved)

    def action_skip(self) -> None:
        self._leave(False)

    def _title(self) -> Content:
        return line(f"Proposal {self._place + 1} of {len(self._entries)}: {shorten(self._entry.id, 40)}")

    def _ways_out(self) -> list[tuple[str, str]]:
        return [("n", "skip"), ("Esc", "stop")]

    def paragraphs(self) -> Iterator[Paragraph]:
        if self._entry.key not in self._answers:
            yield from (line("Asking the assistant…", BUSY), BLANK, prose(self._entry.item.description, DIM))
        yield from super().paragraphs()
