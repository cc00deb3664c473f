"""Handlers that check, bind, walk through and move items between states."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from featledger.model import rules
from featledger.model.errors import FeatledgerError
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger_tui.keymap import ACTIONS

if TYPE_CHECKING:
    from featledger_tui.dialogs.attest_state import Walk
    from featledger_tui.workspace import Workspace


def verify(ui: "Workspace") -> None:
    entry = ui.entry
    ui.session.submit(lambda: ui.session.queue().add(entry))


def verify_all(ui: "Workspace") -> None:
    """Queue the sweep, which takes only what is passing, and then the items that were just kept."""
    if ui.deck.features.narrowed:
        ui.toasts.tell("Verifying the whole list, not only what the filter shows.")

    def work() -> None:
        from featledger.snapshot.build import take_snapshot

        # Read afresh, for the commands that were bound a moment ago.
        entries = take_snapshot(ui.project).entries if ui.kept.keys else ()
        queue, bound = ui.session.queue(), [entry for entry in entries if entry.item.command]
        kept = ui.kept.unproven(bound)
        if not kept or len(kept) < len(bound):
            queue.add_sweep()
        for entry in kept:
            queue.add(entry)

    ui.kept.announcing = False
    ui.session.submit(work)


def blame(ui: "Workspace") -> None:
    ui.session.blame(ui.entry.key, ui.entry.id)


def cancel(ui: "Workspace") -> None:
    ui.session.submit(lambda: ui.session.queue().cancel())


def start(ui: "Workspace") -> None:
    from featledger.gate.transitions import start

    _write(ui, ui.entry, start, "is active")


def unblock(ui: "Workspace") -> None:
    from featledger.gate.transitions import unblock

    _write(ui, ui.entry, unblock, "is no longer blocked")


async def block(ui: "Workspace") -> None:
    from featledger.gate.transitions import block

    await _ask(ui, "Block", "What is in the way? The agent reads this.", block, "is blocked")


async def claim(ui: "Workspace") -> None:
    from featledger.gate.transitions import claim

    question = "What did you see? It becomes passing as a claim, which is not proof."
    await _ask(ui, "Claim", question, claim, "is claimed")


async def _ask(ui: "Workspace", title: str, question: str, verb: Callable[..., Entry], outcome: str) -> None:
    from featledger_tui.dialogs.ask import Ask

    entry = ui.entry
    dialog = Ask(f"{title} {entry.id}", entry.item.title, question)
    await ui.app.push_screen(dialog, lambda text: _write(ui, entry, verb, outcome, text) if text else None)


def _write(ui: "Workspace", entry: Entry, verb: Callable[..., Entry], outcome: str, *details: str) -> None:
    ui.own_changes.expect(entry.id)
    ui.session.write(verb, entry.key, *details, outcome=f"{shorten(entry.id, 40)} {outcome}.")


async def bind(ui: "Workspace") -> None:
    from featledger.gate.transitions import bind
    from featledger_tui.dialogs.bind import Bind

    def answered(command: str | None) -> None:
        if command:
            outcome = f"{shorten(entry.id, 40)} has its command."
            ui.session.write(bind, entry.key, command, outcome=outcome, confirmed=True)

    entry = ui.entry
    coming = ui.session.suggester.suggest(ui.shown, [entry])
    await ui.app.push_screen(
        Bind(ui.session, entry, coming, entry.item.command or entry.item.unsure), answered
    )


async def attest_oldest(ui: "Workspace") -> None:
    if entry := rules.oldest_proof(ui.shown):
        ui.deck.go_to(entry.key)
        await attest_entry(ui, entry)


async def attest(ui: "Workspace") -> None:
    await attest_entry(ui, ui.entry)


async def attest_entry(ui: "Workspace", entry: Entry) -> None:
    from featledger_tui.dialogs.attest import AttestDialog
    from featledger_tui.dialogs.attest_state import Walk

    def answered(record: bool | None) -> None:
        if record:
            ui.own_changes.expect(entry.id)
            work = partial(_record, ui, walk.resumed(entry))
            if walk.failed is None and entry.item.command:
                ui.session.enqueue(f"attest {entry.id}", work)
            else:
                ui.session.submit(work)

    walk = ui.walks[entry.key] = ui.walks.get(entry.key, Walk(entry)).resumed(entry)
    dialog = AttestDialog(walk, ui.project.root, ui.session.running_app, partial(ui.action_do, "app"))
    await ui.app.push_screen(dialog, answered)


def _record(ui: "Workspace", walk: "Walk", **options: Any) -> None:
    from featledger.gate.attestation import attest

    works = walk.failed is None
    try:
        pictures = walk.screenshots(ui.project.root)
        entry = attest(ui.project, walk.entry, walk.report(), pictures, works=works, **options)
    except FeatledgerError as error:
        kept = f"Your note is kept: {ACTIONS['attest'].key} opens it again."
        raise FeatledgerError(f"{error.message.rstrip('.')}. {kept}") from error
    ui.walks.pop(entry.key, None)
    name = shorten(entry.id, 40)
    ui.session.done(f"{name} is {entry.standing}." if works else f"{name}'s failure is recorded.")
