"""The Findings tab: what needs a person, worst first."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from textual.content import Content
from textual.strip import Strip

from featledger.model.findings import Finding, FindingKind, needing_a_person, one_row_per_cause
from featledger.model.reviews import held_alike
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import spaced
from featledger.views.labels import SYMBOLS
from featledger_tui.keymap import ACTIONS, Where
from featledger_tui.panes.diff_text import describe_diff, describe_test_review
from featledger_tui.panes.item_text import describe_blame, describe_entry, repeats
from featledger_tui.panes.tab import Tab
from featledger_tui.styles import BLANK, DIM, STYLES, hint, hints, line, prose, standing_label
from featledger_tui.widgets.pane import wrap
from featledger_tui.widgets.rows import cell, column_width
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_LONGEST = 4000  # characters of a message that are wrapped


class Concern(NamedTuple):
    key: Hashable
    finding: Finding
    entry: Entry | None


class Findings(Tab[Concern]):
    def __init__(self) -> None:
        super().__init__("findings")
        self._findings: tuple[Finding, ...] = ()
        self._needs: list[Finding] = []
        self._reviews: dict[str | None, Finding] = {}
        self._waiting: tuple[Finding, ...] = ()
        self._worse: set[Hashable] = set()  # rows that came in above the cursor
        self._id_width = 0
        self._full: tuple[tuple[int, int], list[tuple[int, Content]]] | None = None  # by the pane's size
        self.label(Content("Findings"))

    def show(self, snapshot: Snapshot) -> None:
        reading = self.selected if self.is_open and self.review() else None
        self._findings = one_row_per_cause(snapshot.findings)
        self._needs = needing_a_person(snapshot.findings)
        self._waiting = snapshot.reviews
        self._reviews = {review.key: review for review in snapshot.reviews}
        entries: dict[str | None, Entry] = {entry.key: entry for entry in snapshot.entries}
        seen: Counter[Hashable] = Counter()
        rows = []
        for finding in self._findings:
            about = (finding.kind, finding.key)
            seen[about] += 1
            rows.append(Concern((about, seen[about]), finding, entries.get(finding.key)))
        self._id_width = column_width(finding.id for finding in self._findings if finding.id)
        self.when_empty = Content(
            "Nothing needs you. False claims, regressions and outside edits land here.\n"
        )
        self.when_empty += hint("verify_all", "verifies everything that is passing.")
        known = set(self._places)
        self._full = None
        self.set_rows(rows)
        self._worse |= {row.key for row in rows[: self.cursor]} - known
        # A diff stays put while it is read: the next key may accept it.
        if not (self.moved or (reading and reading.key in self._places)):
            self.rewind()

    def opened(self) -> None:
        if not self.moved or any(self._places.get(key, self.cursor) < self.cursor for key in self._worse):
            self.rewind()
        self._worse.clear()

    def key_of(self, row: Concern) -> Hashable:
        return row.key

    def entry(self) -> Entry | None:
        return self.selected.entry if self.selected else None

    def finding(self) -> Finding | None:
        return self.selected.finding if self.selected else None

    def review(self) -> Finding | None:
        if (finding := self.finding()) is None:
            return None
        if finding in self._waiting:  # an item may wait both for its wording and for a control
            return finding
        return self._reviews.get(
            finding.members[0] if finding.is_test_review and finding.members else finding.key
        )

    def commit(self, snapshot: Snapshot) -> str | None:
        return (self.selected and self.selected.finding.commit) or super().commit(snapshot)

    def badge(self) -> Content:
        if not self._needs:
            return BLANK
        return Content.styled(f"({len(self._needs)})", f"bold {STYLES[self._needs[0].severity]}")

    def draw(self, row: Concern) -> Content:
        return hints(self._lead(row) + line(row.finding.message), self._title(row))

    def _lead(self, row: Concern) -> Content:
        symbol, style = SYMBOLS[row.finding.severity], STYLES[row.finding.severity]
        name = cell(line(row.finding.id), self._id_width, 16) + "  " if row.finding.id else BLANK
        return Content.assemble((f"{symbol} ", f"bold {style}"), name)

    def _title(self, row: Concern) -> Content:
        if row.entry is None or row.finding.kind is FindingKind.ADDED:
            return BLANK
        return line(row.entry.item.title[: 4 * self.columns], DIM)

    def _in_full(self) -> list[tuple[int, Content]]:
        """Each line with its row's index, if the pane has room for every finding in full."""
        if self._full is None or self._full[0] != (self.columns, self.page):
            lines: list[tuple[int, Content]] = []
            for index, row in enumerate(self.rows):
                if isinstance(row, Concern) and len(lines) <= self.page:
                    lead = self._lead(row)
                    indent, room = Content(" " * lead.cell_length), self.columns - lead.cell_length - 1
                    first, *rest = wrap(line(row.finding.message[:_LONGEST]), room)
                    lines.append((index, lead + first))
                    lines += [(index, indent + text) for text in (*rest, self._title(row)) if text]
            self._full = (self.columns, self.page), lines if len(lines) <= self.page else []
        return self._full[1]

    def row_at(self, y: int) -> int:
        if not (lines := self._in_full()):
            return super().row_at(y)
        return lines[y][0] if y < len(lines) else len(self.rows)

    def render_line(self, y: int) -> Strip:
        if not (lines := self._in_full()):
            return super().render_line(y)
        return self.row_strip(*lines[y]) if y < len(lines) else self.strip(BLANK)

    def move_shown(self, before: int) -> None:
        self.refresh()

    def describe(self, row: Concern, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        title = ": ".join(filter(None, (row.finding.id, spaced(row.finding.kind))))
        return title, _explain(row, snapshot)


def _offer(name: str, row: Concern) -> Content:
    # A row that stands for several items offers the verb's form for all of them.
    if ACTIONS[name].where is Where.ITEM and row.entry is None:
        name += "_all"
    return hint(name, ACTIONS[name].label) if name in ACTIONS else BLANK


def _explain(row: Concern, snapshot: Snapshot) -> Iterator[Paragraph]:
    finding = row.finding
    blame = row.entry.blame if row.entry else None
    if finding.is_test_review:
        yield from describe_test_review(held_alike(finding, snapshot))
    elif not repeats(finding, blame):
        yield prose(finding.message, f"bold {STYLES[finding.severity]}")
    if blame:
        yield from describe_blame(blame)
    if not finding.is_test_review:
        yield from describe_diff(finding)
    if finding.advice:
        yield prose(finding.advice)
    keys = [_offer(name, row) for name in finding.actions if name in ACTIONS]
    if finding.commit:
        keys.append(hint("diff", f"open {finding.commit[:7]}"))
    if row.entry or finding.members:
        keys.append(hint("open", "go to the item" if row.entry else "show them in the list"))
    if offered := hints(*keys):
        yield offered
    if row.entry:
        yield BLANK
        yield from describe_entry(row.entry, snapshot, told=finding)
    elif members := set(finding.members):
        yield BLANK
        for entry in snapshot.entries:
            if entry.key in members:
                symbol = standing_label(entry)[:2]
                yield Hanging(symbol, line(entry.id, "bold") + "  " + line(entry.item.title))
                if finding.kind is FindingKind.NOT_BUILT:
                    yield Hanging(Content("  "), line(entry.not_built, DIM))
