"""The Attention list: what needs a person, worst first."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from featledger.model.view import Entry, Finding, Snapshot
from featledger_tui.actions import ACTIONS, Action, Where
from featledger_tui.looks import BAD, BLANK, BUSY, DIM, SEVERITIES, hint, joined, line, prose, spaced
from featledger_tui.marks import MARKS
from featledger_tui.panes.item_text import describe_entry, field
from featledger_tui.panes.tab import Tab
from featledger_tui.widgets.text_pane import Paragraph


class Concern(NamedTuple):
    key: Hashable
    finding: Finding
    entry: Entry | None


class Attention(Tab[Concern]):
    def __init__(self) -> None:
        super().__init__("attention")
        self._findings: tuple[Finding, ...] = ()
        self._id_width = 0
        self.label(Content("Attention"))

    def show(self, snapshot: Snapshot) -> None:
        self._findings = snapshot.findings
        entries: dict[str | None, Entry] = {entry.key: entry for entry in snapshot.entries}
        seen: Counter[Hashable] = Counter()
        rows = []
        for finding in snapshot.findings:
            about = (finding.kind, finding.key)
            seen[about] += 1
            rows.append(Concern((about, seen[about]), finding, entries.get(finding.key)))
        self._id_width = min(16, max((cell_len(finding.id or "") for finding in self._findings), default=0))
        self.when_empty = Content(
            "Nothing needs you. False claims, regressions and outside edits land here.\n"
        )
        self.when_empty += hint("verify_all", "rechecks everything that is passing.")
        self.set_rows(rows)

    def key_of(self, row: Concern) -> Hashable:
        return row.key

    def entry(self) -> Entry | None:
        return self.selected.entry if self.selected else None

    def badge(self) -> Content:
        if not self._findings:
            return BLANK
        return Content.styled(str(len(self._findings)), f"bold {SEVERITIES[self._findings[0].severity]}")

    def draw(self, row: Concern) -> Content:
        mark, style = MARKS[row.finding.severity], SEVERITIES[row.finding.severity]
        name = line(row.finding.id or "").truncate(self._id_width, ellipsis=True, pad=True)
        lead = name + "  " if row.finding.id else BLANK
        return Content.assemble((f"{mark} ", f"bold {style}"), lead, line(row.finding.message))

    def describe(self, row: Concern, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        title = ": ".join(filter(None, (row.finding.id, spaced(row.finding.kind))))
        return title, _explain(row, snapshot)


def _offer(action: Action, row: Concern) -> Content:
    if action.where is Where.ITEM and row.entry is None:
        return hint("features", "select an item, then ") + hint(action.name, action.label)
    return hint(action.name, action.label)


def _explain(row: Concern, snapshot: Snapshot) -> Iterator[Paragraph]:
    finding = row.finding
    yield prose(finding.message, f"bold {SEVERITIES[finding.severity]}")
    if finding.advice:
        yield prose(finding.advice)
    keys = [_offer(ACTIONS[name], row) for name in finding.actions if name in ACTIONS]
    if row.entry:
        keys.append(hint("open", "go to the item"))
    if keys:
        yield joined(keys, "   ")
    for change in finding.changes:
        yield BLANK
        yield line(change.field, "bold")
        yield field("was", prose(change.old, BAD) if change.old else line("nothing", DIM))
        yield field("now", prose(change.new, BUSY) if change.new else line("nothing", DIM))
    if row.entry:
        yield BLANK
        yield from describe_entry(row.entry, snapshot)
