"""Lint's advice, kept current off the UI thread, and the handlers that answer it."""

import asyncio
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from featledger.model import rules
from featledger.model.items import State
from featledger.model.pacing import in_background, paced
from featledger.model.snapshot import Snapshot
from featledger.model.wording import Wording
from featledger.store.choices import EVERY_ITEM
from featledger.store.crash_log import explain

if TYPE_CHECKING:
    from featledger.curate.lint.advice import Advice
    from featledger_tui.workspace import Workspace

_REST_SECONDS = 1  # between two passes, so that a busy agent does not keep a core linting


async def keep_current(ui: "Workspace", wanted: asyncio.Event) -> None:
    """Lint the list each time that `wanted` is set, if a wording, the code or a dismissal has changed."""
    linted: int | None = None

    @in_background()
    def lint_if_changed(snapshot: Snapshot) -> "list[Advice] | None":
        from featledger.curate.lint.linter import dismissed, lint

        nonlocal linted
        items = tuple(
            hash(
                (each.key, each.state is State.DEPRECATED, each.state is State.PASSING, Wording.of(each.item))
            )
            for each in paced(snapshot.entries)
        )
        ui.session.dismissed = dismissed(ui.project)
        before = linted
        linted = hash((snapshot.head, snapshot.code_changed, items, frozenset(ui.session.dismissed)))
        return None if linted == before else lint(ui.project, snapshot)

    while await wanted.wait():
        wanted.clear()
        if not ui.shown.notes_read:
            continue
        try:
            advice = await asyncio.to_thread(lint_if_changed, ui.shown)
        except Exception as error:  # Advice must not end a night's watch.
            ui.toasts.tell(f"Lint failed: {explain(error)}")
            advice = None
        if advice is not None:
            _show(ui, advice)
            await asyncio.sleep(_REST_SECONDS)


def _show(ui: "Workspace", advice: "Iterable[Advice]") -> None:
    from featledger.curate.lint.linter import is_dismissed

    ui.deck.features.advise([each for each in advice if not is_dismissed(each, ui.session.dismissed)])
    ui.redraw()


async def dismiss(ui: "Workspace") -> None:
    from featledger.gate import choices
    from featledger_tui.dialogs.dismiss import Dismiss

    async def chosen(rule: str, everywhere: bool) -> None:
        if everywhere:
            await ui.session.call(lambda: choices.dismiss_rule(ui.project, rule))
        else:
            await ui.session.call(lambda: choices.dismiss(ui.project, entry.key, rule))
        ui.session.dismissed.add((EVERY_ITEM if everywhere else entry.key, rule))
        _show(ui, chain.from_iterable(ui.deck.features.advice.values()))

    entry = ui.entry
    await ui.app.push_screen(Dismiss(entry, ui.advice, chosen))


async def fix(ui: "Workspace") -> None:
    from featledger_tui.dialogs.proposal import Proposal

    await ui.app.push_screen(Proposal(ui, [next(each.fix for each in ui.advice if each.fix)]))


async def assist(ui: "Workspace") -> None:
    from featledger_tui.dialogs.assistant import AssistantProposal
    from featledger_tui.dialogs.rewrites import Rewrites

    entries = [entry for entry in ui.deck.chosen if not rules.refusal("assist", entry, ui.shown)]
    await ui.app.push_screen(AssistantProposal(ui) if entries == [ui.entry] else Rewrites(ui, entries))
