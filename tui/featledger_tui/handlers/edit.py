"""Handlers that add to, reword and rearrange the list, on one item or on the marked ones."""

from typing import TYPE_CHECKING

from featledger.model.items import State
from featledger.model.snapshot import Entry, list_ids
from featledger.model.text import shorten
from featledger_tui import guards
from featledger_tui.keymap import ACTIONS

if TYPE_CHECKING:
    from featledger_tui.editor.item_editor import ItemEditor
    from featledger_tui.workspace import Workspace


def _editor(ui: "Workspace") -> "ItemEditor":
    from featledger_tui.editor.item_editor import ItemEditor

    return ItemEditor(ui)


async def add(ui: "Workspace") -> None:
    await _editor(ui).open(_editor(ui).add())


async def edit(ui: "Workspace") -> None:
    from featledger.gate.edits import edit_many
    from featledger_tui.dialogs.ask import AskCategory

    def answered(fields: dict[str, str] | None) -> None:
        if fields:
            outcome = f"Set the {' and '.join(fields)} of {_names(chosen)}."
            ui.session.write(edit_many, _keys(chosen), outcome=outcome, **fields)

    if len(chosen := ui.deck.chosen) == 1:
        await _editor(ui).open(_editor(ui).edit(chosen[0]))
    else:
        await ui.app.push_screen(AskCategory(chosen), answered)


async def edit_outside(ui: "Workspace") -> None:
    form = await _editor(ui).open(_editor(ui).edit(ui.entry))
    await form.action_outside(then_save=True)


async def split(ui: "Workspace") -> None:
    await _editor(ui).open(_editor(ui).split(ui.entry))


async def merge(ui: "Workspace") -> None:
    await _editor(ui).open(_editor(ui).merge(ui.deck.chosen))


def move(ui: "Workspace", steps: int) -> None:
    from featledger.gate.list_edits import reorder

    chosen, way = ui.deck.chosen, "up" if steps < 0 else "down"
    ui.session.write(reorder, _keys(chosen), steps, outcome=f"Moved {_names(chosen)} {way}.")


async def deprecate(ui: "Workspace") -> None:
    """Retire the chosen items; if all of them are retired, revive them."""
    from featledger.gate.list_edits import deprecate_many, revive
    from featledger_tui.dialogs.dialog import Confirm

    live = [each for each in ui.deck.chosen if each.state is not State.DEPRECATED]
    chosen = live or ui.deck.chosen
    it, stays = ("it", "It stays") if len(chosen) == 1 else ("them", "They stay")
    if live:
        label, question = "Deprecate", f"Deprecate {it}? {stays} in the ledger, so that nobody rebuilds {it}."
    else:
        label, question = "Revive", f"Put {it} back in line, as not passing?"

    def answered(yes: bool | None) -> None:
        if yes:
            for each in chosen:
                ui.own_changes.expect(each.id)
            outcome = f"{label}d {_names(chosen)}."
            ui.session.write(deprecate_many if live else revive, _keys(chosen), outcome=outcome)
            ui.deck.features.unmark()

    titles = "; ".join(each.item.title for each in chosen)
    await ui.app.push_screen(Confirm(f"{label} {_names(chosen)}", titles, question), answered)


def reopen(ui: "Workspace") -> None:
    from featledger.gate.list_edits import reopen

    claims = guards.claims_at_hand(ui)
    for each in claims:
        ui.own_changes.expect(each.id)
    outcome = f"Reopened {_names(claims)}. {ACTIONS['undo'].key} takes that back."
    ui.session.write(reopen, _keys(claims), outcome=outcome)
    ui.deck.features.unmark()


def undo(ui: "Workspace") -> None:
    from featledger.gate.undo.stack import undo

    ui.own_changes.undoing()
    ui.session.submit(lambda: ui.session.done(f"Undid: {undo(ui.project)}"))


def redo(ui: "Workspace") -> None:
    from featledger.gate.undo.stack import redo

    ui.own_changes.undoing()
    ui.session.submit(lambda: ui.session.done(f"Redid: {redo(ui.project)}"))


async def extract(ui: "Workspace") -> None:
    from featledger_tui.extraction.screen import Curation

    def answered(added: list[Entry] | None) -> None:
        if added:
            ui.kept.keys.update(_keys(added))
            ui.kept.announcing = True
            ui.session.refresh()
            ui.deck.activate(ui.deck.features)
            ui.deck.features.follow(added[0].key)
        elif added is not None:
            ui.session.done("What you dropped will not be offered again.")

    await ui.app.push_screen(Curation(ui.session, ui.shown), answered)


def _keys(entries: list[Entry]) -> list[str]:
    return [entry.key for entry in entries]


def _names(entries: list[Entry]) -> str:
    return shorten(list_ids(entries), 50)
