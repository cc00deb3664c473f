"""The backlog: what the agent noticed and left for later."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import groupby

from textual.content import Content

from featledger.model.notes import Backlog, BacklogEntry
from featledger.model.view import Snapshot
from featledger_tui.looks import BLANK, DIM, WARN, line, prose, relative
from featledger_tui.panes.item_text import field
from featledger_tui.panes.tab import Tab
from featledger_tui.widgets.rows import Heading
from featledger_tui.widgets.text_pane import Paragraph


class BacklogList(Tab[BacklogEntry]):
    def __init__(self) -> None:
        super().__init__("backlog")
        self._backlog: Backlog | None = None
        self._keys: dict[int, Hashable] = {}
        self.label(Content("Backlog"))

    def show(self, snapshot: Snapshot) -> None:
        backlog = snapshot.backlog
        if snapshot.last_activity is None or backlog == self._backlog:
            return
        self._backlog = backlog
        # Numbers shift when a line is added above, so an entry is known by its text.
        seen: Counter[str] = Counter()
        self._keys = {}
        for entry in backlog.entries:
            seen[entry.text] += 1
            self._keys[entry.n] = (entry.text, seen[entry.text])
        rows: list[BacklogEntry | Heading] = []
        for section, group in groupby(backlog.entries, lambda entry: entry.section):
            entries = list(group)
            titled = section and len(entries) < len(backlog.entries)
            rows += [Heading(section, len(entries)), *entries] if titled else entries
        name = relative(backlog.path, snapshot.root) if backlog.path else ""
        absent = f"{name} has no entries." if name else "No backlog yet. Lines of a BACKLOG.md appear here."
        self.when_empty = prose("\n".join((absent, *backlog.warnings)))
        self.label(Content("Backlog"), line(backlog.warnings[0], WARN) if backlog.warnings else line(name))
        self.set_rows(rows)

    def key_of(self, row: BacklogEntry) -> Hashable:
        return self._keys[row.n]

    def badge(self) -> Content:
        waiting = [entry for entry in self._backlog.entries if not entry.done] if self._backlog else []
        asking = Content.styled("?", f"bold {WARN}") if any(entry.question for entry in waiting) else BLANK
        return Content.styled(f"({len(waiting)})", DIM) + asking if waiting else BLANK

    def draw(self, row: BacklogEntry) -> Content:
        text = row.text[: 4 * self.columns]
        if row.done:
            return Content.assemble(("✓ ", DIM), line(text, f"strike {DIM}"))
        return Content.assemble(("? ", f"bold {WARN}") if row.question else ("○ ", DIM), line(text))

    def describe(self, row: BacklogEntry, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        state = "done" if row.done else "a question for you" if row.question else "open"
        facts = {"State": state, "File": row.path, "Section": row.section, "Line": str(row.line)}
        text: list[Paragraph] = [prose(row.text, "bold"), BLANK]
        text += [field(name, line(value)) for name, value in facts.items() if value]
        text += [field("Warning", prose(warning, WARN)) for warning in snapshot.backlog.warnings]
        return f"Entry {row.n}", text
