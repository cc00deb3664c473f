"""Handlers for the backlog, and the journal note. The list moves on at once, and the file follows."""

import asyncio
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING

from featledger.model.errors import FeatledgerError
from featledger.model.notes import Backlog, BacklogEntry
from featledger.model.text import shorten

if TYPE_CHECKING:
    from featledger_tui.workspace import Workspace

Refused = Callable[[], None]  # keeps what was typed


def _named(entries: Sequence[BacklogEntry], width: int = 24) -> str:
    return shorten(entries[0].text, width) if len(entries) == 1 else f"{len(entries)} entries"


def finish(ui: "Workspace") -> None:
    from featledger.gate.backlog import done

    entries = ui.deck.backlog.targets
    _write(ui, lambda: done(ui.project, entries), f"Done: {_named(entries)}", entries)


async def drop(ui: "Workspace") -> None:
    from featledger.gate.backlog import drop

    def write(reason: str, refused: Refused) -> None:
        _write(ui, lambda: drop(ui.project, entries, reason), f"Dropped: {_named(entries)}", entries, refused)

    entries = ui.deck.backlog.targets
    advice = "Why not? The reason stays in the backlog, for the agent to read."
    await _ask(ui, "drop_entry", ("Drop", _named(entries, 200), advice), write)


async def answer(ui: "Workspace") -> None:
    from featledger.gate.backlog import answer

    if (entry := ui.deck.backlog.selected) is None:
        return

    def write(text: str, refused: Refused) -> None:
        ui.deck.backlog.step_on()
        _write(
            ui, lambda: answer(ui.project, entry, text), f"Answered: {_named([entry])}", (), refused, [entry]
        )

    advice = "The entry stays open with your answer, for the agent to act on."
    await _ask(ui, "answer_entry", ("Answer", entry.text, advice), write)


def merge(ui: "Workspace") -> None:
    from featledger.gate.backlog import merge

    entries, inbox = ui.deck.backlog.targets, ui.deck.backlog.inbox
    if len(entries) == 1:
        entries = sorted([*entries, *inbox.twins(entries[0])], key=lambda entry: entry.n)
    inbox.marks.clear()
    _write(ui, lambda: merge(ui.project, entries), f"Merged {len(entries)} entries", entries[1:])


async def add(ui: "Workspace") -> None:
    from featledger.gate.backlog import add

    def write(text: str, refused: Refused) -> None:
        _write(ui, lambda: add(ui.project, [text]), f"Added: {shorten(text, 24)}", (), refused)

    advice = "Start with a path to name a file. End with ? to ask a question."
    await _ask(ui, "add_entry", ("Add to the backlog", "What is for later?", advice), write)


async def promote(ui: "Workspace") -> None:
    from featledger.gate.backlog import promote, promote_each, wording_for
    from featledger_tui.dialogs.form import form_for
    from featledger_tui.editor.drafts import Draft

    entries, loop, context = ui.deck.backlog.targets, asyncio.get_running_loop(), copy_context()
    if len(entries) > 1:
        news = f"Promoted to {len(entries)} items"
        _write(ui, lambda: promote_each(ui.project, entries, confirmed=True), news, entries)
        return

    def save(draft: Draft) -> None:
        added = promote(ui.project, entries, draft.parts[0], confirmed=True)
        # Not a message, which would wait behind the keys typed ahead.
        loop.call_soon_threadsafe(promoted, added.id, context=context)

    def promoted(new_id: str) -> None:
        _begin(ui, entries, f"Promoted to {shorten(new_id, 24)}")
        ui.session.submit(partial(_read_back, ui))

    wording = wording_for(entries, [entry.item for entry in ui.shown.entries])
    draft = Draft(("new", wording), "Promote to a new item", (wording,), save)
    await ui.app.push_screen(form_for(ui.session, ui.shown, draft))


async def show_unread(ui: "Workspace") -> None:
    from featledger_tui.dialogs.unread import UnreadLines

    await ui.app.push_screen(UnreadLines(ui.deck.backlog.inbox.backlog))


async def open_file(ui: "Workspace") -> None:
    from featledger.curate.editor import named_file, open_at
    from featledger_tui.terminal import lend_terminal

    if (entry := ui.deck.backlog.selected) and entry.path:
        try:
            path = named_file(ui.project.root, entry.path)
            await lend_terminal(ui.app, partial(open_at, path, entry.path_line))
        except FeatledgerError as error:
            ui.toasts.refuse(error.message, lambda: True)


async def note(ui: "Workspace") -> None:
    from featledger.gate.note_files import add_note

    def write(text: str, refused: Refused) -> None:
        def work() -> None:
            add_note(ui.project, text)
            ui.session.done("The note is in the journal.")

        ui.session.submit(work, lambda _: ui.app.call_later(refused))

    advice = "It goes into the journal with today's date, for the agent to read."
    await _ask(ui, "note", ("Note", "What should the next session know?", advice), write)


async def _ask(
    ui: "Workspace", action: str, heading: tuple[str, str, str], write: Callable[[str, Refused], None]
) -> None:
    from featledger_tui.dialogs.ask import Reply

    about, earlier = (action, heading[1]), ui.replies[action]

    def keep(text: str) -> None:
        ui.refused_replies[about] = text
        ui.deck.backlog.tell_unsaved(retry=action)

    def answered(text: str) -> None:
        earlier[:] = [*(each for each in earlier if each != text), text]
        ui.refused_replies.pop(about, None)
        write(text, partial(keep, text))

    await ui.app.push_screen(Reply(heading, ui.refused_replies.get(about, ""), earlier, answered))


def _write(
    ui: "Workspace",
    work: Callable[[], object],
    news: str,
    leaving: Sequence[BacklogEntry],
    refused: Refused = lambda: None,
    staying: Sequence[BacklogEntry] = (),
) -> None:
    def failed(problem: str) -> None:
        ui.deck.backlog.refusals.update({entry.text: problem for entry in concerned})
        ui.deck.backlog.tell_unsaved()
        refused()

    concerned = (*leaving, *staying)
    for entry in concerned:
        ui.deck.backlog.refusals.pop(entry.text, None)
    _begin(ui, leaving, news)
    ui.session.submit(work, lambda problem: ui.call_later(failed, problem))
    ui.session.submit(partial(_read_back, ui))


def _begin(ui: "Workspace", leaving: Sequence[BacklogEntry], news: str) -> None:
    ui.backlog_writes += 1
    ui.deck.backlog.reread = lambda: ui.session.submit(partial(_read_back, ui, written=0))
    ui.deck.backlog.tell_done(news)
    ui.deck.backlog.pass_over(leaving)
    ui.redraw()


def _read_back(ui: "Workspace", written: int = 1) -> None:
    """Read the backlog on the thread that writes, so that it is never older than the last write."""
    from featledger.notes.backlog.reader import read_backlog
    from featledger.notes.find import find_backlog

    def take(backlog: Backlog) -> None:
        ui.backlog_writes -= written
        if not ui.backlog_writes:
            ui.deck.backlog.take(backlog)
            ui.redraw()

    ui.call_later(take, read_backlog(find_backlog(ui.project.root, ui.project.ledger)))
    if written:
        ui.session.refresh()
