"""The actions that only look: moving between panes, the filter, and the help."""

import asyncio
from typing import TYPE_CHECKING

from featledger.model.snapshot import Entry
from featledger.store.crash_log import explain
from featledger_tui.actions import Action
from featledger_tui.availability import holds_key, obstacle
from featledger_tui.panes.backlog import BacklogList
from featledger_tui.panes.features import Features

if TYPE_CHECKING:
    from featledger_tui.dialogs.filter import FilterBox
    from featledger_tui.screen import MainScreen
    from featledger_tui.widgets.pane import Pane


class Navigation:
    def __init__(self, screen: "MainScreen") -> None:
        self._screen, self._app, self._deck = screen, screen.app, screen.deck
        self._guided_to = 0
        self._guided_tab: Pane = self._deck.features
        self._filtered: Features | BacklogList = self._deck.features
        self.filter: FilterBox | None = None

    async def do_filter(self) -> None:
        await self._open_filter(self._deck.features, "words of the id, text, category or state")

    async def do_filter_entries(self) -> None:
        await self._open_filter(self._deck.backlog, "words of the text or heading, or “question”")

    async def _open_filter(self, tab: Features | BacklogList, placeholder: str) -> None:
        from featledger_tui.dialogs.filter import FilterBox

        self._filtered = tab
        self._deck.activate(tab)
        self.filter = FilterBox(tab.filter, placeholder, tab.set_filter)
        await self._screen.mount(self.filter)
        self._screen.set_focus(self.filter.input)

    async def close_filter(self, keep: bool) -> None:
        box, self.filter = self.filter, None
        if box:
            text = await box.finish()
            self._filtered.set_filter(text if keep else "")
            self._deck.activate(self._filtered)
            await box.remove()

    async def do_open(self) -> None:
        deck, snapshot = self._deck, self._screen.snapshot
        if self.filter:
            await self.close_filter(keep=True)
        elif deck.tab is deck.timeline and snapshot and deck.tab.commit(snapshot):
            await self._screen.action_do("diff")
        elif deck.tab is deck.run and (proposed := deck.review):
            deck.activate(deck.attention)
            deck.attention.select(((proposed.kind, proposed.key), 1))
        elif deck.tab is not deck.features and (entry := deck.tab.entry()):
            deck.go_to(entry.key)
        elif (finding := deck.tab.finding()) and finding.members:
            deck.activate(deck.features)
            deck.features.narrow_to(finding)
        else:
            deck.visit(deck.detail)

    @property
    def can_back_out(self) -> bool:
        deck = self._deck
        narrowed = deck.tab is deck.features and bool(deck.features.narrowed or deck.features.marked)
        narrowed = narrowed or (deck.tab is deck.backlog and deck.backlog.narrowed)
        return deck.zoomed or deck.active is not deck.tab or narrowed

    async def do_back(self) -> None:
        deck = self._deck
        if self.filter:
            await self.close_filter(keep=False)
        elif deck.zoomed:
            deck.toggle_zoom()
        elif deck.active is not deck.tab:
            deck.activate(deck.tab)
        elif deck.tab is deck.features and deck.features.marked:
            deck.features.unmark()
        elif deck.tab is deck.features:
            deck.features.widen()
            self._screen.recalling.dismiss()
            deck.bring_up(deck.detail)
        elif deck.tab is deck.backlog and deck.backlog.narrowed:
            deck.backlog.widen()
        else:
            deck.activate(deck.features)

    def do_next(self) -> None:
        if (snapshot := self._screen.snapshot) and snapshot.next:
            self._deck.go_to(snapshot.next.key)

    def guide_to_tab(self, tab: "Pane") -> None:
        """For a narrator, unless the person has gone elsewhere or is typing."""
        if self._deck.active is self._guided_tab and self.filter is None and self._screen.is_current:
            self._deck.activate(tab)
        self._guided_tab = tab

    def guide_to(self, entry: Entry) -> None:
        """Move the cursor for a narrator, unless the person has taken it elsewhere."""
        deck, features = self._deck, self._deck.features
        if deck.active is features and features.cursor == self._guided_to and not features.narrowed:
            if features.selected is None or features.selected.key != entry.key:
                features.select(entry.key)
            self._guided_to = features.cursor

    def do_journal(self) -> None:
        self._deck.visit(self._deck.journal)

    def do_verifier(self) -> None:
        self._deck.visit(self._deck.verifier)

    def do_next_pane(self) -> None:
        self._deck.cycle(1)

    def do_previous_pane(self) -> None:
        self._deck.cycle(-1)

    def do_zoom(self) -> None:
        self._deck.toggle_zoom()

    def do_theme(self) -> None:
        self._app.action_toggle_dark()

    async def do_palette(self) -> None:
        from featledger_tui.dialogs.palette import Palette

        def works_here(action: Action) -> bool:
            deck, snapshot = self._deck, self._screen.snapshot
            return holds_key(action, deck, snapshot) and not obstacle(action, deck, snapshot)

        await self._app.push_screen(Palette(works_here, self._screen.action_do))

    async def do_logs(self, entry: Entry) -> None:
        from featledger_tui.dialogs.log import LogViewer

        await self._app.push_screen(LogViewer(self._screen.session.project, entry.key, entry.id))

    async def do_help(self) -> None:
        from featledger_tui.dialogs.help import Help

        await self._app.push_screen(Help())

    async def do_doctor(self) -> None:
        from featledger.agents.doctor.checks import examine
        from featledger_tui.dialogs.doctor import Doctor

        try:
            diagnosis = await asyncio.to_thread(examine, self._screen.session.project)
        except Exception as error:  # A bug in one action must not end a night's watch.
            self._screen.toasts.alarm(explain(error))
        else:
            await self._app.push_screen(Doctor(diagnosis))

    async def do_quit(self) -> None:
        await self._app.action_quit()
