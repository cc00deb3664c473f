"""The main screen: it hands each snapshot to the panes and each key to its action's handler."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget

from featledger.model.grounds import OBJECTIONS
from featledger.model.runs import Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.views.outcomes import result_line
from featledger_tui import session
from featledger_tui.actions import TABLE
from featledger_tui.changes import name_moves
from featledger_tui.guards import holds_key, in_footer, obstacle
from featledger_tui.handlers.advice import keep_current
from featledger_tui.handlers.navigation import can_back_out, close_filter
from featledger_tui.keymap import ACTIONS, MOVE_KEYS, Where
from featledger_tui.links import Pressed
from featledger_tui.panes.headline import Headline, notice
from featledger_tui.panes.keybars import footer
from featledger_tui.panes.notices import ANSWERS, app_lines
from featledger_tui.panes.verifier import sweep_summary
from featledger_tui.styles import BLANK, DIM, line
from featledger_tui.widgets.bar import Bar
from featledger_tui.widgets.pane import Pane
from featledger_tui.workspace import Workspace

if TYPE_CHECKING:
    from featledger.project import Project

_WHILE_FILTERING = ("open", "back", "up", "down", "quit")
_TALL = 32  # lines from which the headline has a margin
_FIRST = (Where.BACKLOG, Where.RUN)
_NO_NEWS_UNATTENDED = (Verdict.PASS, Verdict.INCONCLUSIVE, Verdict.CANCELLED)


class MainScreen(Workspace):
    AUTO_FOCUS = "#features"
    # Priority bindings finish before the next key is routed, so keys typed ahead land where they were meant.
    BINDINGS: ClassVar[list[BindingType]] = [
        # These come first, and hold only while auto-verify is on offer.
        Binding("y", "answer('agree')", priority=True),
        Binding("n", "answer('decline')", priority=True),
        Binding("escape", "wave_away", priority=True),
        *(
            Binding(",".join(action.keys), f"do('{action.name}')", action.label, priority=True)
            for action in sorted(TABLE, key=lambda action: action.where not in _FIRST)
        ),
    ]

    def __init__(
        self,
        project: "Project",
        caption: str | None,
        kept: Sequence[Entry],
        given: session.Session | None = None,
    ) -> None:
        super().__init__(project, kept, given)
        self.caption = caption
        self._narrated_tab: Pane = self.deck.features
        self._narrated_row = 0
        for tab in self.deck.tabs:
            tab.after_move = self._follow_cursor
        self._lint_wanted = asyncio.Event()
        self._headline: Headline | None = None
        self._problem: str | None = None
        self._clocks: list[Timer] = []
        self._unattended = self._is_covered = False
        self._top = Bar("headline", self._headline_lines)
        self._footer = Bar("footer", self._footer_lines)
        self._chart = Bar("chart", self.deck.chart)
        self._strip = Bar("job", self.deck.job_strip)
        self._bars = [
            self.banner(),
            self._top,
            Bar("notice", lambda _: [notice(self._problem, bool(self.snapshot))] if self._problem else []),
            Bar("tabs", self.deck.bar),
            self._chart,
            self._strip,
            Bar("kept", lambda _: self.kept.lines(self.snapshot)),
            Bar("news", lambda width: [] if self.deck.run.is_following else self.news.lines(width)),
            Bar("app", lambda _: app_lines(self.session.running_app)),
            # Under a dialog its keys would mean something else.
            Bar("offer", lambda width: [] if self._is_covered else self.auto_check.lines(width)),
            self._footer,
        ]

    def compose(self) -> Iterator[Widget]:
        self._air_headline()
        yield from (*self._bars[:-4], self.deck, *self._bars[-4:])

    async def on_mount(self) -> None:
        # Painting empty panes first would only put the rows off.
        if first := await self.session.start():
            self._show(first)
        if self.project.awaits_ledger:
            self.deck.activate(self.deck.backlog)
        self.redraw()
        self.run_worker(keep_current(self, self._lint_wanted))
        ticks = {1: self._tick_job, 5: self._tick, 30: self.deck.detail.rewrap}
        self._clocks = [self.set_interval(seconds, tick) for seconds, tick in ticks.items()]

    def redraw(self) -> None:
        if self.snapshot:
            self.deck.detail.show(self.deck.tab, self.snapshot)
        if self.deck.tab is self.deck.timeline:
            self.news.dismiss()
        for bar in self._bars:
            bar.redraw()

    @property
    def is_narrated(self) -> bool:
        return self.caption is not None

    def narrate(self, caption: str | None, about: str | None, tab: str | None = None) -> None:
        """Show the demo's caption, and go to its tab and item unless the person has gone elsewhere."""
        self.caption = caption
        self.session.refresh()  # the list should not lag behind what is said of it
        deck, features = self.deck, self.deck.features
        if tab:
            wanted = deck.run if tab == "run" else features
            if deck.active is self._narrated_tab and self.filter is None and self.is_current:
                deck.activate(wanted)
            self._narrated_tab = wanted
        entries = self.snapshot.entries if self.snapshot else ()
        follows = deck.active is features and features.cursor == self._narrated_row and not features.narrowed
        if follows and (entry := next((entry for entry in entries if entry.id == about), None)):
            if features.selected is None or features.selected.key != entry.key:
                features.select(entry.key)
            self._narrated_row = features.cursor
            deck.bring_up(deck.detail)
            if deck.review:
                self.toasts.clear()
        self.redraw()

    def _tick(self) -> None:
        self._top.redraw()
        self._strip.redraw()
        self.deck.verifier.tick()

    def _tick_job(self) -> None:
        if self.is_current and self.deck.run.is_counting:
            self._strip.redraw()
            if self.deck.run.on_workers:
                self.deck.run.refresh()

    def _headline_lines(self, width: int) -> list[Content]:
        if self._headline:
            # On the backlog, prove's key promotes an entry.
            with_keys = self.deck.tab is not self.deck.backlog
            return self._headline.lines(width, not self.app.no_color, with_keys, self.session.proving)
        return [line(f"Reading {self.project.ledger.name}…", DIM), BLANK, BLANK]

    def _footer_lines(self, width: int) -> list[Content]:
        if self.filter:
            return []
        labels = {action.name: action.label for action in TABLE if in_footer(action, self)}
        if "pause_job" in labels and self.job and self.job.awaits_resume:
            labels["pause_job"] = "resume"
        if "open" in labels and self.deck.tab is self.deck.run:
            labels["open"] = "output" if self.deck.run.on_workers else "follow"
        return [footer(tuple(labels.items()), width)]

    def on_loaded(self, message: session.Loaded) -> None:
        self._show(message.snapshot)

    def _show(self, snapshot: Snapshot) -> None:
        if (before := self.snapshot) is snapshot:
            return
        if self._problem and not snapshot.problem:
            self.toasts.clear()
        self.snapshot, self._problem = snapshot, snapshot.problem
        stalled = self._headline is not None and self._headline.stalled
        self._headline = Headline(snapshot, self.project.read_only)
        self._headline.stalled = (
            stalled and before is not None and before.last_activity == snapshot.last_activity
        )
        self.news.show(snapshot)
        self.auto_check.show(snapshot)
        self.deck.show(snapshot)
        self.toasts.recheck()
        if moves := self.own_changes.others(before, snapshot):
            self.deck.features.highlight(moves)
            if not (self.deck.features.display or self.deck.run.is_following):
                self.toasts.tell(name_moves(moves))
        self.redraw()
        if self.session.painted.is_set():
            self.session.consider(snapshot)
            self._lint_wanted.set()
        else:
            self.call_after_refresh(self._painted)

    def _painted(self) -> None:
        self.session.painted.set()
        if self.snapshot:
            self.session.consider(self.snapshot)
            self._lint_wanted.set()

    def on_unreadable(self, message: session.Unreadable) -> None:
        self._problem = message.problem
        self.redraw()

    def on_queue_changed(self, message: session.QueueChanged) -> None:
        state, deck = message.state, self.deck
        self._unattended = state.unattended
        if state.running:
            self.last_check = state.running.command, message.output
        deck.verifier.show_queue(state, message.output)
        self.own_changes.checking = bool(state.running) and not state.unattended
        if self.own_changes.checking:
            deck.bring_up(deck.verifier)
        elif state.running:
            deck.offer_verifier()
        self.redraw()

    def on_proving_changed(self) -> None:
        self.redraw()

    def on_judged(self, message: session.Judged) -> None:
        result = message.result
        self.deck.verifier.show_result(result)
        if self.snapshot:
            self.own_changes.judged(result, self.snapshot)
        if not (self.deck.verifier.display or (self._unattended and result.verdict in _NO_NEWS_UNATTENDED)):
            self.toasts.tell(result_line(result))

    def on_swept(self, message: session.Swept) -> None:
        self.deck.verifier.show_sweep(message.report)
        self.deck.offer_verifier()
        if not self.deck.verifier.display:
            self.toasts.tell(sweep_summary(message.report).plain)

    def on_done(self, message: session.Done) -> None:
        self.toasts.tell(message.outcome)
        if message.in_detail:
            self.deck.verifier.show_answer(message.outcome)
            self.deck.bring_up(self.deck.detail)

    def on_alarmed(self, message: session.Alarmed) -> None:
        if self.own_changes.just_undid and all(alarm.kind == "finished" for alarm in message.alarms):
            return
        self.app.bell()
        if self._headline and any(alarm.kind == "stall" for alarm in message.alarms):
            self._headline.stalled = True
            self._top.redraw()
        # What the person's own check found, and the diff being read, are where a toast would cover them.
        review = self.deck.review if self.deck.detail.display else None
        own = self.own_changes.latest | ({review.key} if review and review.kind in OBJECTIONS else set())
        if news := [alarm for alarm in message.alarms if alarm.kind == "stall" or alarm.key not in own]:
            self.toasts.ring([alarm.message for alarm in news], good=news[0].kind == "finished")

    def on_screen_suspend(self) -> None:
        self.toasts.clear()
        self._set_covered(True)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        if not self.stack_updates:  # its widgets were styled a moment ago, as they were mounted
            event.refresh_styles = False
        self._set_covered(False)

    def _set_covered(self, covered: bool) -> None:
        self._is_covered = covered
        if self.auto_check.asking:
            self.redraw()

    def on_app_changed(self) -> None:
        self.redraw()
        for screen in self.app.screen_stack:
            if show_app := getattr(screen, "show_app", None):
                show_app()

    def on_failed(self, message: session.Failed) -> None:
        self.toasts.alarm(message.problem)

    def _follow_cursor(self) -> None:
        if self.deck.tab is self.deck.run:
            self.deck.lay_out()  # its lists differ in the room that they take
        if self.deck.review or not self.deck.verifier.live:
            self.deck.bring_up(self.deck.detail)
        if self.snapshot:
            self.deck.detail.show(self.deck.tab, self.snapshot)
        self._chart.redraw()
        self._footer.redraw()

    def _air_headline(self) -> None:
        self._top.set_class(self.app.size.height >= _TALL, "-airy")

    def on_resize(self) -> None:
        self._air_headline()
        self.deck.lay_out()
        self.redraw()

    async def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(pane := self.focused, Pane) and (self.filter or pane is not self.deck.active):
            await close_filter(self, keep=True)
            self.deck.activate(pane)
            self.redraw()

    async def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.widget is self.deck.tab and self.deck.tab.is_on_cursor(event):
            await self.action_do("open")

    async def on_pressed(self, message: Pressed) -> None:
        await close_filter(self, keep=True)
        if message.action in ANSWERS:
            self.action_answer(message.action)
        else:
            await self.action_do(message.action)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.filter:
            return action == "do" and parameters[0] in _WHILE_FILTERING
        if action == "do":
            return holds_key(ACTIONS[str(parameters[0])], self)
        if action == "wave_away":
            return self.auto_check.asking and not can_back_out(self)
        return action != "answer" or self.auto_check.asking

    def action_answer(self, answer: str) -> None:
        self.auto_check.answer(ANSWERS[answer])
        self.redraw()

    def action_wave_away(self) -> None:
        self.action_answer("decline")

    async def action_do(self, name: str) -> None:
        action, deck = ACTIONS[name], self.deck
        if reason := obstacle(action, self):
            self.toasts.refuse(reason, lambda: obstacle(action, self) == reason)
            return
        self.toasts.key_pressed()
        if action.where is Where.RUN and deck.tab is not deck.run:
            deck.activate(deck.run)
        if (pending := action.handler(self)) is not None:
            await pending
        if name not in MOVE_KEYS:  # a move redraws only what follows the cursor
            self.redraw()
