"""A proposal that the person's assistant command is asked for."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from threading import Event
from typing import ClassVar

from textual.binding import BindingType

from featledger.agents.known import assistant_command
from featledger.curate import assistant
from featledger.curate.lint.advice import Advice
from featledger.model.snapshot import Entry
from featledger.model.wording import Wording
from featledger.store.crash_log import explain
from featledger_tui import dialog_keys
from featledger_tui.dialogs.proposal import Proposal
from featledger_tui.dialogs.sheet import bindings
from featledger_tui.styles import BLANK, BUSY, DIM, line, prose
from featledger_tui.widgets.text_pane import Paragraph
from featledger_tui.workspace import Workspace


async def ask_assistant(
    ui: Workspace, entry: Entry, advice: Sequence[Advice], split: bool, cancel: Event
) -> list[Wording]:
    def ask() -> list[Wording]:
        command = assistant_command(ui.project.root, ui.shown)
        wording = Wording.of(entry.item)
        return assistant.propose(ui.project, wording, advice, split=split, cancel=cancel, command=command)

    return await asyncio.to_thread(ask)


class AssistantProposal(Proposal):
    BINDINGS: ClassVar[list[BindingType]] = bindings(dialog_keys.ASSISTANT)

    def __init__(self, ui: Workspace) -> None:
        super().__init__(ui, ())
        self._ui, self._advice, self._cancel = ui, ui.advice, Event()
        self._split, self._since = False, 0.0

    def on_mount(self) -> None:
        self.action_ask(any(each.rule == "too_broad" for each in self._advice))
        self.set_interval(1, self._redraw)

    def on_unmount(self) -> None:
        self._cancel.set()

    def _keys(self) -> list[tuple[str, str]]:
        return [*super()._keys(), ("i", "ask for a wording"), ("|", "for a split")]

    def action_ask(self, split: bool) -> None:
        self._cancel.set()
        self._cancel, self._split, self._since = Event(), split, time.monotonic()
        self._parts, self._problem = [], ""
        self._redraw()
        self.run_worker(self._receive, exclusive=True)  # type: ignore[arg-type]

    async def _receive(self) -> None:
        try:
            self._parts = await ask_assistant(self._ui, self._entry, self._advice, self._split, self._cancel)
        except Exception as error:
            self._problem = explain(error)
        self._since = 0.0
        self._redraw()

    def paragraphs(self) -> Iterator[Paragraph]:
        if self._since:
            wanted = "a split" if self._split else "a better wording"
            yield line(f"Asking the assistant for {wanted}… {time.monotonic() - self._since:.0f} s", BUSY)
            yield BLANK
            yield prose(self._entry.item.description, DIM)
        yield from super().paragraphs()
