"""What lies behind an item: its life, the journal's word on it, and the commit that matters most."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from textual.content import Content

from featledger.model.notes import JournalEntry
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import plural, shorten
from featledger_tui.panes.journal import describe_journal_entry
from featledger_tui.styles import BLANK, DIM, hint, hints, line
from featledger_tui.widgets.text_pane import Paragraph

_ENTRIES_SHOWN = 10
_LINES_SHOWN = 4


def last_commit(entry: Entry, snapshot: Snapshot) -> str | None:
    """The commit that broke the item, else the latest that changed it."""
    if entry.blame and entry.blame.commit:
        return entry.blame.commit
    life = snapshot.timeline.life(entry.key) if snapshot.timeline else []
    return next((each.commit for each in life if each.commit), None)


def describe_past(entry: Entry, snapshot: Snapshot) -> Iterator[Paragraph]:
    if snapshot.timeline is None:
        return
    from featledger.model.timeline import journal_about
    from featledger_tui.panes.event_text import describe_life

    yield from describe_life(snapshot.timeline, entry.key)
    if commit := last_commit(entry, snapshot):
        yield hint("diff", f"opens {commit[:7]}")
    # The exact search is too slow to run over a long journal on every key.
    name = (entry.item.own_id or entry.item.title).casefold()
    likely = tuple(each for each, text in _folded(snapshot.journal.entries) if name in text)
    if naming := journal_about(replace(snapshot.journal, entries=likely), entry.item):
        yield BLANK
        yield Content.styled("In the journal", DIM)
        for each in naming[:_ENTRIES_SHOWN]:
            yield from describe_journal_entry(_excerpt(each, name))
        if (rest := len(naming) - _ENTRIES_SHOWN) > 0:
            yield hints(line(f"and {plural(rest, 'earlier mention')}", DIM), hint("journal", "the journal"))


def _excerpt(entry: JournalEntry, name: str) -> JournalEntry:
    """Part of a long entry: its start if its title names the item, else the lines that do."""
    lines = [text for text in entry.body.splitlines() if text.strip()]
    if len(lines) > _LINES_SHOWN:
        wanted = (text for text in lines if name in entry.title.casefold() or name in text.casefold())
        lines = [*islice(wanted, _LINES_SHOWN), "…"]
    body = "\n".join(shorten(text, 300) for text in lines)
    return replace(entry, title=shorten(entry.title, 200), body=body)


@lru_cache(1)
def _folded(entries: tuple[JournalEntry, ...]) -> list[tuple[JournalEntry, str]]:
    return [(each, f"{each.title}\n{each.body}".casefold()) for each in entries]
