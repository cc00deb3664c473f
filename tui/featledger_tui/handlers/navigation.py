"""Handlers that only look: moving between panes, the filter, the palette, the help and the doctor."""

import asyncio
from typing import TYPE_CHECKING

from featledger.store.crash_log import explain
from featledger_tui.guards import holds_key, obstacle
from featledger_tui.handlers.history import diff

if TYPE_CHECKING:
    from featledger_tui.panes.backlog import BacklogList
    from featledger_tui.panes.features import Features
    from featledger_tui.workspace import Workspace


async def filter_items(ui: "Workspace") -> None:
    await _open_filter(ui, ui.deck.features, "words of the id, text, category or state")


async def filter_entries(ui: "Workspace") -> None:
    await _open_filter(ui, ui.deck.backlog, "words of the text or heading, or “question”")


async def _open_filter(ui: "Workspace", tab: "Features | BacklogList", placeholder: str) -> None:
    from featledger_tui.dialogs.filter import FilterBox

    ui.deck.activate(tab)
    ui.filter = FilterBox(tab, placeholder)
    await ui.mount(ui.filter)
    ui.set_focus(ui.filter.input)


async def close_filter(ui: "Workspace", keep: bool) -> None:
    box, ui.filter = ui.filter, None
    if box:
        await box.finish(keep)
        ui.deck.activate(box.tab)
        await box.remove()


async def open_row(ui: "Workspace") -> None:
    deck = ui.deck
    if ui.filter:
        await close_filter(ui, keep=True)
    elif deck.tab is deck.timeline and ui.snapshot and deck.tab.commit(ui.snapshot):
        await diff(ui)
    elif deck.tab is deck.run and (number := deck.run.job_to_follow):
        deck.run.follow(number)
    elif deck.tab is deck.run and (proposed := deck.review):
        deck.activate(deck.findings)
        deck.findings.select(((proposed.kind, proposed.key), 1))
    elif deck.tab is not deck.features and (entry := deck.tab.entry()):
        deck.go_to(entry.key)
    elif (finding := deck.tab.finding()) and finding.members:
        deck.activate(deck.features)
        deck.features.narrow_to(finding)
    else:
        deck.visit(deck.detail)


def can_back_out(ui: "Workspace") -> bool:
    deck = ui.deck
    narrowed = deck.tab is deck.features and bool(deck.features.narrowed or deck.features.marked)
    narrowed = narrowed or (deck.tab is deck.backlog and deck.backlog.narrowed)
    return deck.zoomed or deck.active is not deck.tab or narrowed


async def back(ui: "Workspace") -> None:
    deck = ui.deck
    if ui.filter:
        await close_filter(ui, keep=False)
    elif deck.zoomed:
        deck.toggle_zoom()
    elif deck.active is not deck.tab:
        deck.activate(deck.tab)
    elif deck.tab is deck.features and deck.features.marked:
        deck.features.unmark()
    elif deck.tab is deck.features:
        deck.features.widen()
        ui.news.dismiss()
        deck.close_verifier()
        deck.bring_up(deck.detail)
    elif deck.tab is deck.backlog and deck.backlog.narrowed:
        deck.backlog.widen()
    else:
        deck.activate(deck.features)


def next_item(ui: "Workspace") -> None:
    if ui.shown.next:
        ui.deck.go_to(ui.shown.next.key)


async def palette(ui: "Workspace") -> None:
    from featledger_tui.dialogs.palette import Palette

    await ui.app.push_screen(
        Palette(lambda each: holds_key(each, ui) and not obstacle(each, ui), ui.action_do)
    )


async def show_help(ui: "Workspace") -> None:
    from featledger_tui.dialogs.help import Help

    await ui.app.push_screen(Help())


async def doctor(ui: "Workspace") -> None:
    from featledger.agents.doctor.checks import examine
    from featledger_tui.dialogs.doctor import Doctor

    try:
        diagnosis = await asyncio.to_thread(examine, ui.project)
    except Exception as error:  # A bug in one action must not end a night's watch.
        ui.toasts.alarm(explain(error))
    else:
        await ui.app.push_screen(Doctor(diagnosis))
