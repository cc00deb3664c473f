"""The prove screen: results as they come, and one key that writes the ticked ones."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from featledger.model import rules
from featledger.model.proving import Judged
from featledger_tui import dialog_keys
from featledger_tui.dialogs.sheet import bindings
from featledger_tui.handlers.items import attest_entry
from featledger_tui.keymap import Move
from featledger_tui.proving import bars
from featledger_tui.proving.choices import what_was_taken
from featledger_tui.proving.panes import Evidence, Results, Row, galleries_of
from featledger_tui.styles import BLANK, BUSY, DIM, line, prose
from featledger_tui.widgets.bar import Bar
from featledger_tui.widgets.output import OutputPane
from featledger_tui.widgets.pane import MOVE_BINDINGS, Pane
from featledger_tui.widgets.step_pictures import StepPictures

if TYPE_CHECKING:
    from featledger_tui.workspace import Workspace

_SIDE_BY_SIDE = 120  # columns


class ProveScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "#results"
    BINDINGS: ClassVar[list[BindingType]] = [*bindings(dialog_keys.PROVE), *MOVE_BINDINGS]

    def __init__(self, ui: "Workspace") -> None:
        super().__init__()
        self._ui, self._state, self._choices = ui, ui.session.proving, ui.prove_choices
        self._list, self._evidence = Results(self._choices), Evidence(ui.project.root)
        self._output, self._pictures = OutputPane("output"), StepPictures("shots")
        self._rows: list[Row] = []
        self._snapshot: object = None
        self._heard: object = None
        self._list.after_move = self._redraw
        self._list.label(line("Claims"))
        self._bars = [
            ui.banner(),
            Bar("headline", self._headline),
            Bar("notice", lambda _: bars.trouble(self._state)),
            Bar("offer", self._offers),
            Bar("footer", self._footer),
        ]

    @property
    def _results(self) -> list[Judged]:
        return [row.judged for row in self._rows]

    @property
    def _chosen(self) -> list[Judged]:
        return list(filter(self._choices.has, self._results))

    @property
    def _selected(self) -> Judged | None:
        return row.judged if (row := self._list.selected) else None

    def compose(self) -> Iterator[Widget]:
        below = Container(self._evidence, self._pictures, self._output)
        yield from (*self._bars[:3], self._list, below, *self._bars[3:])

    def on_mount(self) -> None:
        self._follow()
        self.set_interval(0.1, self._follow)

    def on_resize(self) -> None:
        self._redraw()

    def on_descendant_focus(self) -> None:
        self._redraw()

    def point_at(self, id: str | None) -> None:
        """Show the demo's new caption, and go to the item that it is about."""
        self._follow()
        if row := next((row for row in self._rows if row.entry.id == id), None):
            self._list.select(row.entry.key)
        self._redraw()

    def _follow(self) -> None:
        """Catch up with the run and the ledger, which change on other threads."""
        ui = self._ui
        command, output = ui.last_check or ("", None)
        if output and self._output.display and (heard := (output, output.version)) != self._heard:
            self._heard = heard
            head = Content.assemble(("$ ", DIM), prose(command[:2000], BUSY))
            self._output.set_text(head, output.lines(masked=False), BLANK)
        state, snapshot = ui.session.proving, ui.shown
        if state is not self._state or snapshot is not self._snapshot:
            self._state, self._snapshot = state, snapshot
            results = {judged.key: judged for judged in state.items}
            self._rows = [
                Row(entry, results[entry.key]) for entry in snapshot.entries if entry.key in results
            ]
            self._list.when_empty = line("Results appear here as they come." if state.running else "", DIM)
            self._list.show(self._rows)
            self._output.label(line("Running…", BUSY) if state.running else line("Output"))
            self._redraw()

    def _redraw(self) -> None:
        self._evidence.show(self._list.selected, self._state.running)
        self._lay_out()
        if self._pictures.display and (row := self._list.selected):
            self._pictures.show(row.entry.item.steps, galleries_of(row.judged))
        self._list.refresh()
        for bar in self._bars:
            bar.redraw()

    def _lay_out(self) -> None:
        """Show the output while it is what the person would look at, beside the evidence if both fit."""
        wide, asked = self.app.size.width >= _SIDE_BY_SIDE, self.focused is self._output
        reading = self.focused in (self._evidence, self._pictures.steps) or self._list.moved
        pictured = bool(self._selected and self._selected.pictures)
        streams = self._state.running and ((wide and not pictured) or not reading)
        self._output.display = asked or streams or not self._rows
        self._evidence.display = bool(self._rows) and (wide or not self._output.display)
        self._pictures.display = pictured and not self._output.display
        self.set_class(any(judged.pictures for judged in self._results), "-pictured")
        self._list.styles.height = max(3, len(self._list.rows) + 2)

    def _headline(self, width: int) -> list[Content]:
        claims = max(len(self._rows), sum(map(rules.lacks_proof, self._ui.shown.entries)))
        return bars.headline(self._ui.project.root.name, self._state, self._results, claims, width)

    def _offers(self, width: int) -> list[Content]:
        return [*bars.writing(self._state, self._results), *bars.answer(self._results, self._chosen, width)]

    def _footer(self, width: int) -> list[Content]:
        return [bars.footer(self._results, self._selected, self._state.running, width)]

    def action_move(self, name: Move) -> None:
        (self.focused if isinstance(self.focused, Pane) else self._list).go(name)

    def action_turn(self, by: int) -> None:
        panes: list[Pane] = [self._list, self._evidence] if self._rows else [self._list]
        panes += [self._pictures.steps] * self._pictures.display + [self._output]
        pane = panes[(panes.index(self.focused) + by) % len(panes)] if self.focused in panes else self._list
        pane.display = True
        self.set_focus(pane)

    def action_choose(self, take: bool | None = None) -> None:
        if judged := self._selected:
            self._choices.answer(judged, not self._choices.has(judged) if take is None else take)
            self._list.move(1)

    def action_tick(self, names: str) -> None:
        outcomes = names.split("+")
        self._choices.toggle([judged for judged in self._results if judged.outcome in outcomes])
        self._redraw()

    def action_again(self) -> None:
        self._ui.session.prove()

    def action_set_up(self) -> None:
        if command := self._state.setup_command:
            self._ui.session.prove(setup=command)

    def action_write(self) -> None:
        from featledger_tui.proving.writing import offer_to_write

        if self._state.running:
            self._ui.toasts.tell("Wait for this run to end, or stop it with x.")
        else:
            self.run_worker(offer_to_write(self._ui), group="write", exclusive=True)

    def action_stop(self) -> None:
        self._ui.session.stop_proving()

    async def action_pictures(self) -> None:
        from featledger_tui.dialogs.pictures import PictureViewer

        if (row := self._list.selected) and row.judged.pictures:
            await self.app.push_screen(PictureViewer(row.entry, galleries_of(row.judged)))

    async def action_attest(self) -> None:
        if row := self._list.selected:
            await attest_entry(self._ui, row.entry)

    def action_take(self) -> None:
        if chosen := self._chosen:
            session = self._ui.session
            for judged in chosen:
                self._ui.own_changes.expect(judged.id)
            session.take(chosen, lambda report: session.done(what_was_taken(chosen, report)))
            self._choices.clear()
            self.dismiss()

    def action_close(self) -> None:
        self.dismiss()

    def action_cancel(self) -> None:
        self._ui.session.stop_proving()
        self._choices.clear()
        self.dismiss()
