"""The backlog's actions, and the journal note. The list moves on at once, and the file follows."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING

from featledger.model.errors import FeatledgerError
from featledger.model.notes import Backlog, BacklogEntry
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger_tui.styles import BAD, hint, hints, line

if TYPE_CHECKING:
    from featledger_tui.screen import MainScreen


def _named(entries: Sequence[BacklogEntry], width: int = 24) -> str:
    return shorten(entries[0].text, width) if len(entries) == 1 else f"{len(entries)} entries"


class Triage:
    def __init__(self, screen: "MainScreen") -> None:
        self._screen, self._app, self._session = screen, screen.app, screen.session
        self._project, self._list = screen.session.project, screen.deck.backlog
        self._unwritten = 0
        self._typed: dict[str, list[str]] = defaultdict(list)  # by action
        self._refused_texts: dict[tuple[str, str], str] = {}  # by action and subject

    def do_finish_entry(self) -> None:
        entries = self._list.targets
        self._write("done", entries, leaving=entries, news=f"Done: {_named(entries)}")

    async def do_drop_entry(self) -> None:
        entries = self._list.targets
        await self._ask(
            "drop_entry",
            (
                "Drop",
                _named(entries, 200),
                "Why not? The reason stays in the backlog, for the agent to read.",
            ),
            partial(self._write, "drop", entries, leaving=entries, news=f"Dropped: {_named(entries)}"),
        )

    async def do_answer_entry(self) -> None:
        if (entry := self._list.selected) is None:
            return

        def answer(text: str, refused: Callable[[], None]) -> None:
            self._list.step_on()
            news = f"Answered: {_named([entry])}"
            self._write("answer", entry, text, news=news, staying=[entry], refused=refused)

        advice = "The entry stays open with your answer, for the agent to act on."
        await self._ask("answer_entry", ("Answer", entry.text, advice), answer)

    def do_merge_entries(self) -> None:
        entries = self._list.targets
        if len(entries) == 1:
            entries = sorted([*entries, *self._list.inbox.twins(entries[0])], key=lambda entry: entry.n)
        self._list.inbox.marks.clear()
        self._write("merge", entries, leaving=entries[1:], news=f"Merged {len(entries)} entries")

    async def do_add_entry(self) -> None:
        def add(text: str, refused: Callable[[], None]) -> None:
            self._write("add", [text], news=f"Added: {shorten(text, 24)}", refused=refused)

        advice = "Start with a path to name a file. End with ? to ask a question."
        await self._ask("add_entry", ("Add to the backlog", "What is for later?", advice), add)

    async def do_promote(self) -> None:
        from featledger.notes.backlog.triage import draft_wording
        from featledger_tui.editor.launch import open_new_item

        entries, loop, context = self._list.targets, asyncio.get_running_loop(), copy_context()

        def save(wording: Wording) -> None:
            from featledger.gate import backlog

            added = backlog.promote(self._project, entries, wording, confirmed=True)
            # Not a message, which would wait behind the keys typed ahead.
            loop.call_soon_threadsafe(promoted, added.id, context=context)

        def promoted(new_id: str) -> None:
            self._begin(entries, f"Promoted to {shorten(new_id, 24)}")
            self._session.submit(self._read_back)

        if snapshot := self._screen.snapshot:
            await open_new_item(self._app, self._session, snapshot, draft_wording(entries), save)

    async def do_open_file(self) -> None:
        from featledger.curate.named_file import named_file, open_at
        from featledger_tui.terminal import lend_terminal

        if (entry := self._list.selected) and entry.path:
            try:
                path = named_file(self._project.root, entry.path)
                await lend_terminal(self._app, partial(open_at, path, entry.path_line))
            except FeatledgerError as error:
                self._screen.toasts.refuse(error.message, lambda: True)

    async def do_note(self) -> None:
        def add(text: str, refused: Callable[[], None]) -> None:
            def work() -> None:
                from featledger.gate import journal

                journal.add_note(self._project, text)
                self._session.done("The note is in the journal.")

            self._session.submit(work, lambda _: self._app.call_later(refused))

        advice = "It goes into the journal with today's date, for the agent to read."
        await self._ask("note", ("Note", "What should the next session know?", advice), add)

    async def _ask(self, action: str, heading: tuple[str, str, str], write: Callable[..., None]) -> None:
        from featledger_tui.dialogs.reply import Reply

        about, earlier = (action, heading[1]), self._typed[action]

        def keep(text: str) -> None:
            self._refused_texts[about] = text
            self._list.tell(
                hints(line("Not saved.", f"bold {BAD}"), hint(action, "then ↑ brings your text back"))
            )

        def answered(text: str) -> None:
            earlier[:] = [*(each for each in earlier if each != text), text]
            self._refused_texts.pop(about, None)
            write(text, refused=partial(keep, text))

        await self._app.push_screen(Reply(heading, self._refused_texts.get(about, ""), earlier, answered))

    def _write(
        self,
        verb: str,
        *details: object,
        news: str,
        leaving: Sequence[BacklogEntry] = (),
        staying: Sequence[BacklogEntry] = (),
        refused: Callable[[], None] | None = None,
    ) -> None:
        def work() -> None:
            from featledger.gate import backlog

            getattr(backlog, verb)(self._project, *details)

        def failed(problem: str) -> None:
            self._list.refusals.update({entry.text: problem for entry in concerned})
            self._list.tell(line("Not saved.", f"bold {BAD}"))
            if refused:
                refused()

        concerned = (*leaving, *staying)
        for entry in concerned:
            self._list.refusals.pop(entry.text, None)
        self._begin(leaving, news)
        self._session.submit(work, lambda problem: self._screen.call_later(failed, problem))
        self._session.submit(self._read_back)

    def _begin(self, leaving: Sequence[BacklogEntry], news: str) -> None:
        self._unwritten += 1
        self._list.reread = lambda: self._session.submit(partial(self._read_back, written=0))
        self._list.tell(hints(line(news), hint("undo", "undoes")))
        self._list.pass_over(leaving)
        self._screen.redraw()

    def _read_back(self, written: int = 1) -> None:
        """On the thread that writes, so what it reads is never older than the last write."""
        backlog = read_backlog(find_backlog(self._project.root, self._project.ledger))
        self._screen.call_later(self._take, backlog, written)
        if written:
            self._session.refresh()

    def _take(self, backlog: Backlog, written: int) -> None:
        self._unwritten -= written
        if not self._unwritten:
            self._list.take(backlog)
            self._screen.redraw()
