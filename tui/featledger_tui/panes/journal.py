"""The agent's journal, newest entry first."""

from collections.abc import Iterator

from textual.content import Content

from featledger.model.notes import Journal, JournalEntry
from featledger.model.snapshot import Snapshot
from featledger.model.text import one_line
from featledger.views.labels import relative
from featledger_tui.panes.markdown_text import inline, markdown_line
from featledger_tui.styles import BLANK, COOL, DIM, WARN, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph, TextPane

_INDENT = Content("  ")


class JournalPane(TextPane):
    def __init__(self) -> None:
        super().__init__("journal")
        self._journal: Journal | None = None
        self.label(Content("Journal"))

    @property
    def is_empty(self) -> bool:
        return not (self._journal and (self._journal.entries or self._journal.warnings))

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
    yield Hanging(line(entry.when, COOL) + "  " if dated else BLANK, inline(one_line(entry.title), "bold"))
    yield from (markdown_line(text, _INDENT, DIM) for text in entry.body.splitlines() if text.strip())
