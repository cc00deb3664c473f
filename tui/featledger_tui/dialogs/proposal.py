"""A new wording or a split, as a word diff. Nothing is saved until a person accepts it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from featledger.model import rules
from featledger.model.errors import Clash
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.store.crash_log import explain
from featledger_tui import dialog_keys
from featledger_tui.dialogs.reader import Reader
from featledger_tui.dialogs.sheet import bindings
from featledger_tui.editor.drafts import Draft, differences
from featledger_tui.editor.item_editor import ItemEditor
from featledger_tui.panes.diff_text import describe_changes
from featledger_tui.styles import BAD, BLANK, DIM, WARN, key_hints, line
from featledger_tui.widgets.text_pane import Paragraph
from featledger_tui.workspace import Workspace


class Proposal(Reader):
    BINDINGS: ClassVar[list[BindingType]] = bindings(dialog_keys.PROPOSAL)

    def __init__(self, ui: Workspace, parts: Sequence[Wording], entry: Entry | None = None) -> None:
        self._editor, self._session, self._entry = ItemEditor(ui), ui.session, entry or ui.entry
        self._parts, self._problem = list(parts), ""
        super().__init__(BLANK, BLANK)

    def on_mount(self) -> None:
        self._redraw()

    def _keys(self) -> list[tuple[str, str]]:
        return [(self.yes_key, "accept"), ("e", "edit first")] if self._parts else []

    def _ways_out(self) -> list[tuple[str, str]]:
        return [("n", "no")]

    def _title(self) -> Content:
        return line(f"Proposal for {shorten(self._entry.id, 40)}")

    def _leave(self, saved: bool) -> None:
        self.dismiss(saved)

    def _redraw(self) -> None:
        self._page.label(self._title(), key_hints(*self._keys(), *self._ways_out()))
        self._page.rewrap()

    def paragraphs(self) -> Iterator[Paragraph]:
        entry, parts = self._entry, self._parts
        if self._problem:
            yield line(self._problem, f"bold {BAD}")
        if len(parts) > 1:
            yield line(f"Accepting deprecates {entry.id} and adds these {len(parts)} items.", WARN)
        elif parts and (warning := rules.edit_warning(entry, parts[0])):
            yield line(warning, WARN)
        old = Wording.of(entry.item)
        if len(parts) > 1:
            # A part shares only stray words with the whole, and a diff of the two cannot be read.
            yield from describe_changes(differences(old, replace(old, description="")))
            old = replace(old, title="", description="", steps=(), command="")
        for number, part in enumerate(parts, 1):
            if len(parts) > 1:
                yield Content.styled(f"\nPart {number}", "bold")
            changes = differences(old, part)
            yield from describe_changes(changes) if changes else [line("It is the same as now.", DIM)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("accept", "edit") or bool(self._parts)

    def _draft(self) -> Draft:
        draft = self._editor.split(self._entry) if len(self._parts) > 1 else self._editor.edit(self._entry)
        # A subject of its own, so that it neither replaces a typed draft nor gives way to one.
        draft.subject, draft.parts = (draft.subject, tuple(self._parts)), list(self._parts)
        return draft

    async def action_accept(self) -> None:
        draft = self._draft()
        try:
            outcome = await self._session.call(partial(draft.save, draft))
        except Clash as clash:
            draft.rebase(clash.current, clash.fields)
            await self._to_form(draft)
        except Exception as error:
            self._problem = explain(error)
            self._redraw()
        else:
            self._leave(True)
            self._editor.saved(outcome)

    async def action_edit(self) -> None:
        await self._to_form(self._draft())

    async def _to_form(self, draft: Draft) -> None:
        self._leave(False)
        await self._editor.open(draft)
