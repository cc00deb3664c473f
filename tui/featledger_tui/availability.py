"""Why a key cannot act now. The gate's own reasons come from its rules."""

from featledger.model import rules
from featledger.model.view import Entry, Snapshot
from featledger_tui.actions import ACTIONS, Action, Effect, Where
from featledger_tui.panes.deck import Deck


def obstacle(action: Action, deck: Deck, snapshot: Snapshot | None, read_only: bool) -> str | None:
    if action.where in (Where.SCREEN, Where.PANE):
        return None
    if action.effect is not Effect.LOOKS and read_only:
        return "The workbench is read-only: it writes and runs nothing."
    if action.name == "cancel":
        return None if deck.verifier.busy else "This workbench is running no check."
    if snapshot is None:
        return "The ledger has not been read yet."
    if action.effect is not Effect.LOOKS and snapshot.problem:
        return f"Nothing is written or run until this is mended: {snapshot.problem}"
    if action.where is Where.FEATURES and deck.tab is not deck.features:
        return f"That works on the feature list. {ACTIONS['features'].key} shows it."
    if action.where is Where.ITEM:
        return _against_item(action, deck.tab.entry(), snapshot)
    if action.name == "next" and snapshot.next is None:
        return "Nothing is waiting to be started." if snapshot.gate.open else _closed(snapshot)
    if action.name == "verify_all" and not any(entry.item.command for entry in snapshot.entries):
        return f"No item has a command, so there is nothing to run. {ACTIONS['bind'].key} binds one."
    return None


def _against_item(action: Action, entry: Entry | None, snapshot: Snapshot) -> str | None:
    if entry is None:
        return f"No item is selected here. {ACTIONS['features'].key} shows the feature list."
    refusal = rules.refusal(action.name, entry, snapshot)
    if refusal and refusal.code == "no_command":
        return f"{refusal.message} Press {ACTIONS['bind'].key}."
    return refusal.message if refusal else None


def _closed(snapshot: Snapshot) -> str:
    return f"Nothing can start: {snapshot.gate.reason}. {snapshot.gate.advice}"
