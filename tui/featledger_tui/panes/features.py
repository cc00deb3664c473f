"""The feature list: filter, sort, groups, and what has just changed."""

from collections.abc import Callable, Iterable
from functools import partial

from rich.cells import cell_len
from textual.content import Content

from featledger.model.items import State
from featledger.model.view import Entry, Snapshot
from featledger_tui.looks import DIM, STANDINGS, WARN, hint, line, spaced, standing_word
from featledger_tui.marks import MARKS
from featledger_tui.panes.item_text import describe_entry
from featledger_tui.panes.tab import Tab
from featledger_tui.widgets.bar import spread
from featledger_tui.widgets.rows import Heading
from featledger_tui.widgets.text_pane import Paragraph

FRESH_SECONDS = 5
_URGENCY = {standing: place for place, standing in enumerate(STANDINGS)}
_SORTS: dict[str, Callable[[Entry], float]] = {
    "": lambda entry: entry.item.position,
    "urgency": lambda entry: _URGENCY[entry.standing],
    "priority": lambda entry: entry.item.rank,
    "last change": lambda entry: -(entry.since or 0),
}
_GROUPS = ("", "state", "category")


def _after(current: str, choices: Iterable[str]) -> str:
    ring = list(choices)
    return ring[(ring.index(current) + 1) % len(ring)]


def _matches(entry: Entry, words: list[str]) -> bool:
    item = entry.item
    fields = (item.id, item.title, item.description, item.category, item.command or "", item.status_word)
    text = " ".join((*fields, spaced(entry.state), entry.standing)).casefold()
    return all(word in text for word in words)


class Features(Tab[Entry]):
    def __init__(self) -> None:
        super().__init__("features")
        self.filter = self._sort = self._group = ""
        self.fresh: dict[str, Entry] = {}  # by key: what an item was before it just changed state
        self._snapshot: Snapshot | None = None
        self._id_width = self._word_width = 0
        self.label(Content("Features"))

    def show(self, snapshot: Snapshot) -> None:
        before, self._snapshot = self._snapshot, snapshot
        if before and before.entries == snapshot.entries:
            return
        if before and before.head.branch == snapshot.head.branch:
            self._highlight(before, snapshot)
        self._id_width = max((cell_len(entry.id) for entry in snapshot.entries), default=0)
        self._word_width = min(12, max((cell_len(standing_word(e)) for e in snapshot.entries), default=0))
        self._arrange()

    def _highlight(self, before: Snapshot, now: Snapshot) -> None:
        old = {entry.key: entry for entry in before.entries}
        changed = {e.key: old[e.key] for e in now.entries if e.key in old and old[e.key].state is not e.state}
        if changed:
            self.fresh |= changed
            self.set_timer(FRESH_SECONDS, partial(self._fade, changed))

    def _fade(self, changed: dict[str, Entry]) -> None:
        self.fresh = {key: was for key, was in self.fresh.items() if changed.get(key) is not was}
        self.refresh()

    def _arrange(self) -> None:
        everything = self._snapshot.entries if self._snapshot else ()
        words = self.filter.casefold().split()
        entries = [entry for entry in everything if _matches(entry, words)] if words else list(everything)
        entries.sort(key=_SORTS[self._sort])
        self.set_rows(self._grouped(entries) if self._group else entries)
        title = Content("Features")
        if words:
            title += line(f"/{self.filter}", WARN).pad_left(1) + f" {len(entries)} of {len(everything)}"
            self.when_empty = Content("Nothing matches the filter. ") + hint("back", "clears it.")
        else:
            self.when_empty = Content("The ledger has no items yet. They appear here as they are written.")
        modes = (self._group and f"grouped by {self._group}", self._sort and f"sorted by {self._sort}")
        self.label(title, Content(", ".join(filter(None, modes))))

    def _grouped(self, entries: list[Entry]) -> list[Entry | Heading]:
        by_state = self._group == "state"
        groups: dict[str, list[Entry]] = {spaced(word): [] for word in STANDINGS} if by_state else {}
        for entry in entries:
            name = spaced(entry.standing) if by_state else entry.item.category or "no category"
            groups.setdefault(name, []).append(entry)
        rows: list[Entry | Heading] = []
        for name, members in groups.items():
            rows += [Heading(name, len(members)), *members] if members else []
        return rows

    def set_filter(self, text: str) -> None:
        if text != self.filter:
            self.filter, before = text, self.selected
            self._rearrange()
            if text and self.selected is not before:
                self.do_top()

    def do_sort(self) -> None:
        self._sort = _after(self._sort, _SORTS)
        self._rearrange()

    def do_group(self) -> None:
        self._group = _after(self._group, _GROUPS)
        self._rearrange()

    def _rearrange(self) -> None:
        self._arrange()
        self.move(0)

    def reveal(self, key: str) -> None:
        """Select an item, dropping the filter if that hides it."""
        if not self.select(key):
            self.set_filter("")
            self.select(key)

    def key_of(self, row: Entry) -> str:
        return row.key

    def is_fresh(self, row: Entry) -> bool:
        return row.key in self.fresh

    def entry(self) -> Entry | None:
        return self.selected

    def describe(self, row: Entry, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        return row.id, describe_entry(row, snapshot)

    def draw(self, row: Entry) -> Content:
        look = STANDINGS[row.standing]
        title_style = f"strike {DIM}" if row.state is State.DEPRECATED else ""
        text = Content.assemble(
            (f"{MARKS[row.standing]} ", f"bold {look.style}"),
            line(row.id).truncate(min(self._id_width, self.columns // 4), ellipsis=True, pad=True),
            "  ",
            line(standing_word(row), look.style).truncate(self._word_width, ellipsis=True, pad=True),
            "  ",
            line(row.item.title[: 4 * self.columns], title_style),
        )
        if was := self.fresh.get(row.key):
            return spread(text, Content.styled(f"← was {standing_word(was)}", "italic"), self.columns - 1)
        return text
