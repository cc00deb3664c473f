"""Review mode: every item that has no command, at one key each, then the sum."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from featledger.gate.transitions import bind
from featledger.model.snapshot import Entry
from featledger.model.text import plural, shorten
from featledger_tui import dialog_keys
from featledger_tui.dialogs.bind import Bind
from featledger_tui.dialogs.offers import folded, offer_lines, wording
from featledger_tui.dialogs.reader import Page
from featledger_tui.dialogs.sheet import Sheet, bindings
from featledger_tui.dialogs.trial import Trial
from featledger_tui.links import pressing
from featledger_tui.session import Session
from featledger_tui.styles import (
    BAD,
    BLANK,
    BUSY,
    DIM,
    KEY,
    WARN,
    hints,
    key_hints,
    line,
    meter,
    standing_label,
)
from featledger_tui.suggester import Offers
from featledger_tui.widgets.bar import Lines
from featledger_tui.widgets.text_pane import Hanging, Paragraph

OpenWalkThrough = Callable[[Entry, Callable[[], None]], Awaitable[None]]  # calls back once it is recorded
_BAR = 12


class Round:
    def __init__(self, covered: Sequence[Entry], uncovered: Sequence[Entry]) -> None:
        self._queue, self._uncovered = list(covered), list(uncovered)
        self._covered = covered
        self.place = 0
        self.bound: dict[str, str] = {}  # commands, by key
        self.refused: dict[str, str] = {}  # the gate's reasons, by key
        self.walked: set[str] = set()

    def __len__(self) -> int:
        return len(self._queue)

    @property
    def entry(self) -> Entry | None:
        """The item that is up; None at the end."""
        return self._queue[self.place] if self.place < len(self) else None

    @property
    def entries(self) -> list[Entry]:
        return [*self._covered, *self._uncovered]

    @property
    def skipped(self) -> list[Entry]:
        return self._untouched(self._covered)

    @property
    def uncovered(self) -> list[Entry]:
        return self._untouched(self._uncovered)

    def _untouched(self, entries: Sequence[Entry]) -> list[Entry]:
        settled = {*self.bound, *self.refused, *self.walked}
        return [entry for entry in entries if entry.key not in settled]

    def step(self, by: int) -> None:
        self.place = max(0, min(self.place + by, len(self)))

    def turn_to_uncovered(self) -> None:
        self._queue, self.place = self.uncovered, 0


class BindAll(Sheet[bool]):
    """Binds item after item, writing each choice at once. It answers whether to verify all."""

    BINDINGS: ClassVar[list[BindingType]] = bindings(dialog_keys.BIND_ALL)

    def __init__(
        self,
        session: Session,
        walk: OpenWalkThrough,
        entries: Sequence[Entry],
        coming: "asyncio.Future[Offers]",
    ) -> None:
        self._session, self._walk_through, self._entries, self._coming = session, walk, entries, coming
        self._offers: Offers | None = None
        self._round, self._highlighted = Round((), ()), 0
        self._page, self._trial = Page(self._paragraphs), Trial(session.project)
        self._list = Lines(self._choices)
        super().__init__(self._page, self._trial, self._list)

    def on_mount(self) -> None:
        self._redraw()
        self.run_worker(self._ready)  # type: ignore[arg-type]

    async def _ready(self) -> Entry | None:
        """The item that is up. Keys typed ahead wait here for the suggestions."""
        offers = await asyncio.shield(self._coming)
        if self._offers is None:
            self._offers = offers
            self._round = Round(
                [entry for entry in self._entries if offers.by_key.get(entry.key)],
                [entry for entry in self._entries if not offers.by_key.get(entry.key)],
            )
            self._redraw()
        return self._round.entry

    def _commands(self, entry: Entry) -> list[str]:
        return [offer.command for offer in self._offers.by_key.get(entry.key, [])] if self._offers else []

    def _marked_command(self, entry: Entry) -> str:
        return (self._commands(entry) or [""])[self._highlighted]

    def _paragraphs(self) -> Iterator[Paragraph]:
        if self._offers is None:
            yield line(f"Reading the project's tests, to match {plural(len(self._entries), 'item')}…", DIM)
        elif entry := self._round.entry:
            yield hints(line(entry.id, "bold"), standing_label(entry))
            yield from wording(entry, self._marked_command(entry))
        else:
            yield from _sum_up(self._round, self._offers, self._page.columns)

    def _choices(self, width: int) -> list[Content]:
        done = self._round
        if entry := done.entry:
            lines = offer_lines(self._offers, entry, self._highlighted, width)
            if command := done.bound.get(entry.key):
                lines.append(line(f"Bound: {shorten(command, width - 7)}", "bold"))
            return lines
        offers = {"V": "Verify all, to see which claims hold"} if done.bound else {}
        if done.uncovered:
            offers["C"] = "Go through those that no test covers: type a command, or walk the steps"
        return [pressing(Content.assemble((key, KEY), "  ", words), key) for key, words in offers.items()]

    def _redraw(self) -> None:
        done, title = self._round, Content("Bind all")
        keys = [("←", "back")] if done.place else []
        if entry := done.entry:
            place = line(f"{done.place + 1} of {len(done)}", BUSY)
            progress = meter(done.place / len(done), _BAR) + " " + place
            title = hints(title, progress, line(f"{len(done.bound)} bound", DIM))
            if self._commands(entry):
                keys = [
                    ("Enter", "bind"),
                    ("n", "next"),
                    *keys,
                    ("e", "edit"),
                    ("Ctrl+T", "try"),
                    ("W", "walk"),
                ]
            else:
                keys = [("W", "walk through"), ("e", "type a command"), ("n", "next"), *keys]
        self.label(title, key_hints(*keys, ("Esc", "close"), gap="  "))
        self._page.rewrap()
        self._list.redraw()

    def _step(self, by: int) -> None:
        self._round.step(by)
        self._highlighted = 0
        self._trial.put_away()
        self._page.scroll_line(0)
        self._redraw()

    def _bind(self, entry: Entry, command: str | None) -> None:
        if command:
            self._round.bound[entry.key] = command
            self._round.refused.pop(entry.key, None)
            write = partial(bind, self._session.project, entry.key, command, confirmed=True)
            self._session.submit(write, refused=partial(self.call_later, self._refused, entry))
            self._session.submit(self._session.refresh)
            self._step(1)

    def _refused(self, entry: Entry, reason: str) -> None:
        self._round.bound.pop(entry.key, None)
        self._round.refused[entry.key] = reason
        self._redraw()

    def _walked(self, entry: Entry) -> None:
        self._round.walked.add(entry.key)
        self._step(1)

    async def action_take(self, index: int | None = None) -> None:
        if entry := await self._ready():
            commands, index = self._commands(entry), self._highlighted if index is None else index
            if index < len(commands):
                self._bind(entry, commands[index])

    async def action_pick(self, step: int) -> None:
        if (entry := await self._ready()) and (commands := self._commands(entry)):
            self._highlighted = (self._highlighted + step) % len(commands)
            self._redraw()
        else:
            self._page.move(step)

    async def action_choose(self, index: int) -> None:
        await self.action_pick(index - self._highlighted)

    async def action_step(self, by: int) -> None:
        await self._ready()
        self._step(by)

    async def action_edit(self) -> None:
        if entry := await self._ready():
            self._trial.put_away()
            value = self._round.bound.get(entry.key) or self._marked_command(entry)
            dialog = Bind(self._session, entry, self._coming, value)
            await self.app.push_screen(dialog, partial(self._bind, entry))

    async def action_try(self) -> None:
        if (entry := await self._ready()) and (commands := self._commands(entry)):
            self._trial.toggle(commands[self._highlighted], entry.item.cwd)

    async def action_walk(self) -> None:
        if entry := await self._ready():
            self._trial.put_away()
            await self._walk_through(entry, partial(self._walked, entry))

    async def action_uncovered(self) -> None:
        if await self._ready() is None and self._round.uncovered:
            self._round.turn_to_uncovered()
            self._step(0)

    def action_sweep(self) -> None:
        self.dismiss(True)

    def action_close(self) -> None:
        self.dismiss(False)


def _sum_up(done: Round, offers: Offers, width: int) -> Iterator[Paragraph]:
    yield line(f"Bound {len(done.bound)} of {plural(len(done.entries), 'item')}.", "bold")
    if offers.problem:
        yield line(f"No suggestions: {offers.problem}", WARN)
    elif not offers.tests:
        yield line("No tests were found in this project.", WARN)
    for entry in done.entries:
        if reason := done.refused.get(entry.key):
            yield line(f"{entry.id} was not bound: {reason}", BAD)
    walked = [entry for entry in done.entries if entry.key in done.walked]
    for name, entries in (("Skipped", done.skipped), ("Walked", walked), ("No test covers", done.uncovered)):
        if entries:
            yield Hanging(line(f"{name} {len(entries)}:", DIM) + " ", line(", ".join(e.id for e in entries)))
    yield BLANK
    for entry in done.entries:
        if command := done.bound.get(entry.key):
            lead = line(shorten(entry.id, 24), "bold") + "  "
            yield lead + folded(line(command, BUSY), max(8, width - lead.cell_length), False)[0]
