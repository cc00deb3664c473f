"""The agent's journal, newest entry first."""

import re
from collections.abc import Iterator

from textual.content import Content

from featledger.model.notes import Journal, JournalEntry
from featledger.model.snapshot import Snapshot
from featledger.model.text import one_line
from featledger.views.labels import relative
from featledger_tui.styles import BLANK, COOL, DIM, WARN, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph, TextPane

_INDENT = Content("  ")
_HEADING = re.compile(r"#{1,6} ")
_BULLET = re.compile(r"( {0,8})[-*+] ")
_STRONG = re.compile(r"(?<![\w/*])\*\*(?=[^\s*/])([^*]{1,300})(?<=[^\s/])\*\*")


class JournalPane(TextPane):
    def __init__(self) -> None:
        super().__init__("journal")
        self._journal: Journal | None = None
        self.label(Content("Journal"))

    def show(self, snapshot: Snapshot) -> None:
        if snapshot.last_activity is None or snapshot.journal == self._journal:
            return
        self._journal = journal = snapshot.journal
        self.label(Content("Journal"), line(relative(journal.path, snapshot.root)) if journal.path else None)
        self.rewrap()

    def paragraphs(self) -> Iterator[Paragraph]:
        journal = self._journal
        if journal is None:
            yield line("Loading…", DIM)
            return
        yield from (prose(warning, WARN) for warning in journal.warnings)
        if journal.path is None:
            yield line("No journal yet. What the agent writes to a progress.md appears here.", DIM)
        elif not journal.entries:
            yield line("The journal has no entries yet.", DIM)
        for entry in journal.entries:
            yield from describe_journal_entry(entry)


def describe_journal_entry(entry: JournalEntry) -> Iterator[Paragraph]:
    dated = entry.when and entry.when[:10] not in entry.title
    yield Hanging(line(entry.when, COOL) + "  " if dated else BLANK, _inline(one_line(entry.title), "bold"))
    yield from map(_body_line, filter(str.strip, entry.body.splitlines()))


def _inline(text: str, style: str = "") -> Content:
    pieces = _STRONG.split(text)
    return Content.assemble(*(prose(piece, "bold" if n % 2 else style) for n, piece in enumerate(pieces)))


def _body_line(text: str) -> Hanging:
    """Headings, bullets and bold get their shape; the words stay as written."""
    if heading := _HEADING.match(text):
        return Hanging(_INDENT, _inline(text[heading.end() :]))
    if bullet := _BULLET.match(text):
        return Hanging(_INDENT + Content.styled(f"{bullet[1]}• ", DIM), _inline(text[bullet.end() :], DIM))
    return Hanging(_INDENT, _inline(text, DIM))
