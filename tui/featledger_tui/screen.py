"""The main screen: it hands each snapshot to the panes and each key to whoever carries it out."""

from collections.abc import Iterator
from inspect import isawaitable
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widget import Widget

from featledger.model.items import State
from featledger.model.text import shorten
from featledger.model.view import Snapshot
from featledger_tui import session
from featledger_tui.actions import ACTIONS, Action, Where
from featledger_tui.availability import obstacle
from featledger_tui.looks import DARK, DIM, LIGHT, line
from featledger_tui.panes.deck import Deck
from featledger_tui.panes.headline import Headline, notice
from featledger_tui.panes.keybars import footer
from featledger_tui.panes.verifier import sweep_summary
from featledger_tui.verbs import Verbs
from featledger_tui.widgets.bar import Bar
from featledger_tui.widgets.pane import Pane

if TYPE_CHECKING:
    from featledger.snapshot import Project
    from featledger_tui.dialogs.filter import FilterBox

_WHILE_FILTERING = ("open", "back", "up", "down", "quit")
# The gate allows these again, but the footer has better uses for its room.
_LEADS_TO = {"start": State.ACTIVE, "block": State.BLOCKED, "claim": State.PASSING}


class MainScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "#features"
    # Priority bindings finish before the next key is routed, so keys typed ahead land where they were meant.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(",".join(action.keys), f"do('{name}')", action.label, priority=True)
        for name, action in ACTIONS.items()
    ]

    def __init__(self, project: "Project", caption: str | None) -> None:
        super().__init__()
        self.session = session.Session(project, self.post_message)
        self.snapshot: Snapshot | None = None
        self.caption = caption
        self.deck = Deck()
        for tab in self.deck.tabs:
            tab.after_move = self._follow_cursor
        self._verbs = Verbs(self.app, self.session)
        self._headline: Headline | None = None
        self._problem: str | None = None
        self._refused = False  # whether the toast on show is about the key before this one
        self._filter: FilterBox | None = None
        self._top = Bar("headline", self._headline_lines)
        self._footer = Bar("footer", self._footer_lines)
        self._bars = [
            Bar("banner", lambda _: [line(self.caption)] if self.caption else []),
            self._top,
            Bar("notice", lambda _: [notice(self._problem, bool(self.snapshot))] if self._problem else []),
            Bar("tabs", self.deck.bar),
            self._footer,
        ]

    def compose(self) -> Iterator[Widget]:
        yield from (*self._bars[:-1], self.deck, self._bars[-1])

    def on_mount(self) -> None:
        self.session.start()
        self.redraw()
        self.set_interval(5, self._tick)
        self.set_interval(30, self.deck.detail.rewrap)

    def redraw(self) -> None:
        if self.snapshot:
            self.deck.detail.show(self.deck.tab, self.snapshot)
        for bar in self._bars:
            bar.redraw()

    def _tick(self) -> None:
        self._top.redraw()
        self.deck.verifier.tick()

    def _headline_lines(self, width: int) -> list[Content]:
        if self._headline:
            return self._headline.lines(width)
        project = self.session.project
        reading = line(f"Reading {project.ledger.name}…", DIM)
        return [line(project.root.name, "bold"), reading, line("VCR –", DIM)]

    def _footer_lines(self, width: int) -> list[Content]:
        usable = tuple(action for action in ACTIONS.values() if action.footer and self._is_offered(action))
        return [] if self._filter else [footer(usable, width)]

    def _is_offered(self, action: Action) -> bool:
        if action.name == "open":
            return self.deck.tab is not self.deck.features and self.deck.tab.entry() is not None
        entry = self.deck.tab.entry()
        moot = entry is not None and _LEADS_TO.get(action.name) is entry.state
        return not moot and self.obstacle(action) is None

    def obstacle(self, action: Action) -> str | None:
        return obstacle(action, self.deck, self.snapshot, self.session.project.read_only)

    def toast(self, text: str, severity: SeverityLevel) -> None:
        self._refused = False
        self.app.clear_notifications()
        self.notify(shorten(text, 500), severity=severity, markup=False)

    def on_loaded(self, message: session.Loaded) -> None:
        self.snapshot = snapshot = message.snapshot
        self._headline, self._problem = Headline(snapshot), snapshot.problem
        self.deck.show(snapshot)
        self.redraw()
        if not self.session.painted.is_set():
            self.call_after_refresh(self.session.painted.set)

    def on_unreadable(self, message: session.Unreadable) -> None:
        self._problem = message.problem
        self.redraw()

    def on_queue_changed(self, message: session.QueueChanged) -> None:
        self.deck.verifier.show_queue(message.state, message.output)
        if self.deck.verifier.busy:
            self.deck.bring_up(self.deck.verifier)
        self.redraw()

    def on_judged(self, message: session.Judged) -> None:
        result = message.result
        self.deck.verifier.show_result(result)
        if not self.deck.verifier.display:
            self.toast(f"{result.id} {result.verdict}: {result.summary}", "information")

    def on_swept(self, message: session.Swept) -> None:
        self.deck.verifier.show_sweep(message.report)
        if not self.deck.verifier.display:
            self.toast(sweep_summary(message.report).plain, "information")

    def on_failed(self, message: session.Failed) -> None:
        self.toast(message.problem, "error")

    def _follow_cursor(self) -> None:
        if not self.deck.verifier.live:
            self.deck.bring_up(self.deck.detail)
        if self.snapshot:
            self.deck.detail.show(self.deck.tab, self.snapshot)
        self._footer.redraw()

    def on_resize(self) -> None:
        self.deck.lay_out()
        self.redraw()

    async def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(pane := self.focused, Pane) and (self._filter or pane is not self.deck.active):
            await self._close_filter(keep=True)
            self.deck.activate(pane)
            self.redraw()

    async def on_bar_pressed(self, message: Bar.Pressed) -> None:
        await self._close_filter(keep=True)
        await self.action_do(message.action)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._filter is None or parameters[0] in _WHILE_FILTERING

    async def action_do(self, name: str) -> None:
        action, deck = ACTIONS[name], self.deck
        if reason := self.obstacle(action):
            self.toast(reason, "warning")
            self._refused = True
            return
        if self._refused:
            self._refused = False
            self.app.clear_notifications()
        if tab := next((tab for tab in deck.tabs if tab.id == name), None):
            deck.activate(tab)
            self.redraw()
        else:
            owners = (deck.active, deck.tab, self._verbs, self)
            handler = next(getattr(owner, f"do_{name}") for owner in owners if hasattr(owner, f"do_{name}"))
            result = handler(deck.tab.entry()) if action.where is Where.ITEM else handler()
            if isawaitable(result):
                await result
            if getattr(handler, "__self__", None) is self:
                self.redraw()

    async def do_filter(self) -> None:
        from featledger_tui.dialogs.filter import FilterBox

        self.deck.activate(self.deck.features)
        self._filter = FilterBox(self.deck.features.filter, self.deck.features.set_filter)
        await self.mount(self._filter)
        self.set_focus(self._filter.input)

    async def _close_filter(self, keep: bool) -> None:
        box, self._filter = self._filter, None
        if box:
            text = await box.finish()
            self.deck.features.set_filter(text if keep else "")
            self.deck.activate(self.deck.features)
            await box.remove()

    async def do_open(self) -> None:
        deck = self.deck
        if self._filter:
            await self._close_filter(keep=True)
        elif deck.tab is not deck.features and (entry := deck.tab.entry()):
            self._go_to(entry.key)
        else:
            deck.visit(deck.detail)

    async def do_back(self) -> None:
        deck = self.deck
        if self._filter:
            await self._close_filter(keep=False)
        elif deck.zoomed:
            deck.toggle_zoom()
        elif deck.active is not deck.tab:
            deck.activate(deck.tab)
        elif deck.tab is deck.features:
            deck.features.set_filter("")
            deck.bring_up(deck.detail)
        else:
            deck.activate(deck.features)

    def do_next(self) -> None:
        if self.snapshot and self.snapshot.next:
            self._go_to(self.snapshot.next.key)

    def _go_to(self, key: str) -> None:
        self.deck.activate(self.deck.features)
        self.deck.features.reveal(key)

    def do_journal(self) -> None:
        self.deck.visit(self.deck.journal)

    def do_verifier(self) -> None:
        self.deck.visit(self.deck.verifier)

    def do_next_pane(self) -> None:
        self.deck.cycle(1)

    def do_previous_pane(self) -> None:
        self.deck.cycle(-1)

    def do_zoom(self) -> None:
        self.deck.toggle_zoom()

    def do_theme(self) -> None:
        self.app.theme = LIGHT.name if self.app.current_theme.dark else DARK.name

    def do_palette(self) -> None:
        self.app.action_command_palette()

    async def do_help(self) -> None:
        from featledger_tui.dialogs.help import Help

        await self.app.push_screen(Help())

    def do_quit(self) -> None:
        self.app.exit()
