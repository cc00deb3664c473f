"""The curation screen: the scan's progress, then the candidates at one key each."""

import asyncio
from collections.abc import Iterator
from threading import Event
from typing import TYPE_CHECKING, Any, ClassVar

from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from featledger.extract.excerpt import code_of
from featledger.extract.inventory import Inventory
from featledger.model.errors import UsageError
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import plural
from featledger.model.wording import Wording
from featledger.store.crash_log import explain
from featledger_tui import dialog_keys
from featledger_tui.dialogs.dialog import Confirm
from featledger_tui.dialogs.sheet import bindings
from featledger_tui.extraction import bars
from featledger_tui.extraction.choices import Choice, Choices, Fate
from featledger_tui.extraction.lists import CandidateList, GapList, negative_space, orphans
from featledger_tui.extraction.scan import Scan
from featledger_tui.extraction.source_pane import SourcePane
from featledger_tui.keymap import Move, OwnsQuit
from featledger_tui.links import Pressed
from featledger_tui.session import Session
from featledger_tui.styles import DIM, KEY, hints, line
from featledger_tui.toasts import Toasts
from featledger_tui.widgets.bar import Bar
from featledger_tui.widgets.pane import MOVE_BINDINGS, Pane

if TYPE_CHECKING:
    from featledger_tui.widgets.rows import RowList

_ON_CANDIDATES = ("decide", "mark", "merge", "rewrite", "assist", "undo")
_SIDE_BY_SIDE = 120  # columns


class Curation(OwnsQuit, Screen[list[Entry] | None], inherit_bindings=False):
    """Lets a person keep or drop candidates. It answers with the added items, or None."""

    AUTO_FOCUS = "#candidates"
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(dialog_keys.CURATION),
        *MOVE_BINDINGS,
    ]

    def __init__(self, session: Session, snapshot: Snapshot) -> None:
        super().__init__()
        self._session, self._snapshot, self._toasts = session, snapshot, Toasts(self.app)
        self._scan, self._asking = Scan(session.project), Event()
        self._candidates, self._gaps, self._gone = CandidateList(), GapList("gaps"), GapList("gone")
        self._lists: list[RowList[Any]] = [self._candidates, self._gaps, self._gone]
        self._shown, self._saving = self._lists[0], False
        self._source = SourcePane(session.project.root)
        for gaps, name in zip((self._gaps, self._gone), bars.TABS[1:], strict=True):
            gaps.label(line(name))
        self._bars = [Bar("headline", self._headline), Bar("tabs", self._tabs), Bar("footer", self._footer)]
        for each in self._lists:
            each.after_move, each.display = self._redraw, each is self._shown
            each.when_empty = line("Nothing is run: the code is only read.", DIM)

    @property
    def _choices(self) -> Choices:
        return self._candidates.choices

    def compose(self) -> Iterator[Widget]:
        yield from (*self._bars[:2], Container(*self._lists, self._source), self._bars[2])

    def on_mount(self) -> None:
        self._redraw()
        self.run_worker(self._follow_scan)  # type: ignore[arg-type]

    def on_unmount(self) -> None:
        self._scan.cancel()
        self._asking.set()

    def on_resize(self) -> None:
        self.set_class(self.app.size.width >= _SIDE_BY_SIDE, "-wide")
        self._redraw()

    async def _follow_scan(self) -> None:
        ticking = self.set_interval(0.1, self._bars[0].redraw)
        await asyncio.to_thread(self._scan.run)
        ticking.stop()
        if self._scan.inventory:
            self._fill(self._scan.inventory)
        self._redraw()

    def _fill(self, inventory: Inventory) -> None:
        self._candidates.choices = Choices(inventory.candidates)
        self._candidates.when_empty = bars.no_candidates(inventory)
        self._gaps.when_empty = line("No untested candidate, unexplained table, TODO or unread file.", DIM)
        self._gone.when_empty = line("No item of the ledger points at code that has gone.", DIM)
        self._candidates.set_rows(self._choices.rows)
        self._gaps.set_rows(list(negative_space(inventory)))
        self._gone.set_rows(list(orphans(inventory)))

    def _headline(self, width: int) -> list[Content]:
        return bars.headline(self._scan, self._choices, len(self._snapshot.entries), width)

    def _tabs(self, width: int) -> list[Content]:
        shown = self._lists.index(self._shown)
        return [bars.tabs(self._lists if self._snapshot.entries else self._lists[:2], shown)]

    def _footer(self, width: int) -> list[Content]:
        return [bars.footer(self._shown is self._candidates and bool(self._shown.rows), width)]

    def _redraw(self) -> None:
        row, marks = self._shown.selected, len(self._choices.marks)
        self._source.show(row.candidate if isinstance(row, Choice) else row)
        place = f"{self._candidates.cursor + 1} of {len(self._choices.rows)}" if self._choices.rows else ""
        self._candidates.label(
            hints(line(bars.TABS[0]), line(f"{marks} marked" if marks else "", KEY)), line(place)
        )
        for bar in self._bars:
            bar.redraw()

    def _changed(self, rank: int, onwards: bool) -> None:
        self._candidates.set_rows(self._choices.rows)
        self._candidates.select(rank)
        if onwards:
            self._candidates.move(1)

    def _targets(self) -> list[Choice]:
        row = self._candidates.selected
        return self._choices.marked or ([row] if row else [])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self._saving:
            return False
        return action not in _ON_CANDIDATES or (self._shown is self._candidates and bool(self._shown.rows))

    async def on_pressed(self, message: Pressed) -> None:
        await self.run_action(message.action)

    def action_move(self, name: Move) -> None:
        (self.focused if isinstance(self.focused, Pane) else self._shown).go(name)

    def action_turn(self) -> None:
        self.set_focus(self._shown if self.focused is self._source else self._source)

    def action_show(self, index: int) -> None:
        if self._lists[index] is not self._gone or self._snapshot.entries:
            self._shown = self._lists[index]
            for each in self._lists:
                each.display = each is self._shown
            self.set_focus(self._shown)
            self._redraw()

    def action_decide(self, fate: str) -> None:
        rows = self._targets()
        self._choices.decide(rows, Fate(fate))
        self._changed(rows[-1].rank, onwards=True)

    def action_mark(self) -> None:
        if row := self._candidates.selected:
            self._choices.marks ^= {row.rank}
            self._changed(row.rank, onwards=True)

    def action_merge(self) -> None:
        if len(rows := self._choices.marked) < 2:
            self._toasts.tell("Mark two candidates or more with Space first.")
            return
        self._choices.merge(rows)
        self._changed(rows[0].rank, onwards=False)
        self._toasts.tell(f"Merged {len(rows)} under the first one's description. e rewrites it.")

    def action_undo(self) -> None:
        if (rank := self._choices.undo()) is not None:
            self._changed(rank, onwards=False)

    def action_assist(self) -> None:
        self._asking.set()
        self._asking = Event()
        if row := self._candidates.selected:
            self._toasts.tell("Asking the assistant for steps…")
            self.run_worker(self._assist(row, self._asking))

    async def _assist(self, row: Choice, cancel: Event) -> None:
        from featledger.agents.known import assistant_command
        from featledger.curate.assistant import propose

        def ask() -> list[Wording]:
            project, candidate = self._session.project, row.candidate
            command = assistant_command(project.root, self._snapshot)
            code = code_of(project.root, candidate.sources)
            return propose(
                project, candidate.wording(), (), split=False, cancel=cancel, command=command, code=code
            )

        try:
            answer = await asyncio.to_thread(ask)
        except Exception as error:
            self._toasts.alarm(explain(error))
        else:
            if answer and self.is_current and row in self._choices.rows:
                await self._open_form(row, answer[0])

    async def action_rewrite(self) -> None:
        if row := self._candidates.selected:
            await self._open_form(row, row.candidate.wording())

    async def _open_form(self, row: Choice, start: Wording) -> None:
        from featledger_tui.dialogs.form import form_for
        from featledger_tui.editor.drafts import Draft

        def checked(draft: Draft) -> Wording:
            wording = draft.parts[0].tidied()
            # The gate would refuse the whole list for these, with no word of which candidate it meant.
            if not wording.description:
                raise UsageError("An item needs a description.")
            for name in wording.dependencies:
                self._snapshot.find(name)
            return wording

        def answered(wording: object) -> None:
            if isinstance(wording, Wording):
                self._choices.rewrite(row, wording)
                self._changed(row.rank, onwards=True)

        note = "This keeps it. It enters the ledger when you save the list."
        draft = Draft(("candidate", start), "Rewrite a candidate", (start,), checked, note=note)
        await self.app.push_screen(form_for(self._session, self._snapshot, draft), answered)

    async def action_save(self) -> None:
        choices, project = self._choices, self._session.project
        if all(row.fate is Fate.OPEN for row in choices.rows):
            self._toasts.tell("Nothing is kept or dropped yet, so there is nothing to save.")
            return
        added: list[Entry] = []
        self._saving = True
        try:
            await self._session.call(lambda: added.extend(choices.save(project)))
        except Exception as error:
            self._saving = False
            self._toasts.alarm(explain(error))
        else:
            self.dismiss(added)

    async def action_back(self) -> None:
        if self._choices.marks:
            self._choices.marks.clear()
            self._candidates.refresh()
            self._redraw()
        else:
            await self.action_leave()

    async def action_leave(self) -> None:
        def answered(yes: bool | None) -> None:
            if yes:
                self.dismiss(None)

        kept, dropped = len(self._choices.having(Fate.KEPT)), len(self._choices.having(Fate.DROPPED))
        if not self._choices.touched:
            self.dismiss(None)
            return
        subject = f"{plural(kept, 'candidate')} kept and {dropped} dropped, and none of it is saved."
        question = "Leave, and lose these choices? To keep them, answer no and press Ctrl+S."
        await self.app.push_screen(
            Confirm("Leave without saving", subject, question, destroys=True), answered
        )
