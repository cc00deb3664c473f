"""Opens the item form, and makes the draft for each use of it: what it starts with, and what saves it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from featledger.curate.merge import merged_wording
from featledger.curate.split import with_steps_dealt
from featledger.gate.edits import add, edit
from featledger.gate.list_edits import merge, split
from featledger.model.snapshot import Entry, list_ids
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger_tui.dialogs.form import Form, form_for
from featledger_tui.editor.drafts import Draft
from featledger_tui.workspace import Workspace


class Saved(NamedTuple):
    message: str
    new_key: str | None = None  # where the cursor goes


class ItemEditor:
    def __init__(self, ui: Workspace) -> None:
        self._ui, self._project, self._own_changes = ui, ui.project, ui.own_changes

    async def open(self, draft: Draft) -> Form:
        form = form_for(self._ui.session, self._ui.shown, draft)
        await self._ui.app.push_screen(form, self.saved)
        return form

    def saved(self, outcome: object) -> None:
        if isinstance(outcome, Saved):
            self._ui.session.done(outcome.message)
            if outcome.new_key:
                self._ui.deck.features.unmark()
                self._ui.deck.features.follow(outcome.new_key)

    def add(self) -> Draft:
        def save(draft: Draft) -> Saved:
            added = add(self._project, draft.parts[0], confirmed=True)
            return Saved(f"Added {shorten(added.id, 40)}.", added.key)

        return Draft("add", "New item", (Wording(),), save)

    def edit(self, entry: Entry) -> Draft:
        def save(draft: Draft) -> Saved:
            if draft.parts[0] == draft.start[0]:
                return Saved("Nothing was changed.")
            edit(self._project, entry.key, draft.start[0], draft.parts[0])
            return Saved(f"Saved {shorten(entry.id, 40)}.")

        return Draft(("edit", entry.key), f"Edit {entry.id}", (Wording.of(entry.item),), save, entry)

    def split(self, entry: Entry) -> Draft:
        def save(draft: Draft) -> Saved:
            self._own_changes.expect(entry.id)
            parts = split(self._project, entry.key, with_steps_dealt(whole, draft.filled))
            return Saved(f"Split {shorten(entry.id, 40)} into {list_ids(parts)}.", parts[0].key)

        whole = Wording.of(entry.item)
        blank = replace(whole, title="", description="", steps=(), command="")
        note = (
            f"Saving deprecates {entry.id} and deals its steps out among parts that have none of their own."
        )
        return Draft(("split", entry.key), f"Split {entry.id}", (whole, blank), save, entry, True, note)

    def merge(self, entries: Sequence[Entry]) -> Draft:
        keys, names = tuple(entry.key for entry in entries), list_ids(entries)

        def save(draft: Draft) -> Saved:
            for entry in entries:
                self._own_changes.expect(entry.id)
            merged = merge(self._project, keys, draft.parts[0])
            return Saved(f"Merged {names} into {merged.id}.", merged.key)

        note = f"Saving deprecates {names} in favour of this new item, which is not passing."
        unbound = [entry for entry in entries if not entry.item.command]
        if 0 < len(unbound) < len(entries):
            note += f" {list_ids(unbound)} had no command, so this one does not cover that part."
        return Draft(("merge", keys), f"Merge {names}", (merged_wording(entries),), save, note=note)
