"""The feature list: filter, sort, groups, and what has just changed."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from textual.content import Content

from featledger.model.findings import Finding
from featledger.model.items import State
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import plural, shorten, spaced
from featledger.views.filters import searched_text
from featledger.views.labels import STANDINGS, SYMBOLS, standing_word
from featledger_tui.changes import Move, move_note, name_moves
from featledger_tui.panes.advice_text import advice_with_keys
from featledger_tui.panes.item_text import describe_entry
from featledger_tui.panes.tab import Tab
from featledger_tui.styles import ACCENT, BLANK, DIM, EDITED, KEY, STYLES, WARN, hint, hints, line
from featledger_tui.widgets.bar import spread
from featledger_tui.widgets.rows import Heading, cell, column_width
from featledger_tui.widgets.text_pane import Paragraph

if TYPE_CHECKING:
    from featledger.curate.lint.advice import Advice

FRESH_SECONDS = 8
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


def _matches(entry: Entry, words: list[str], advice: "Iterable[Advice]") -> bool:
    text = searched_text(entry)
    # Only whole words find advice, or the first letters of any search would match most of the list.
    tags = {tag for each in advice for tag in ("advice", each.rule)}
    return all(word in text or word in tags for word in words)


class Features(Tab[Entry]):
    def __init__(self) -> None:
        super().__init__("features")
        self.filter = self._sort = self._group = ""
        self._fresh: dict[str, Move] = {}  # by key: the changes of state that are still news
        self.advice: dict[str, list[Advice]] = {}  # by key
        self._habits: dict[str, str] = {}  # by rule: what most items get wrong
        self._marks: set[str] = set()
        self._awaited: str | None = None
        self._members_of: Finding | None = None
        self._reviews: dict[str | None, Finding] = {}
        self._snapshot: Snapshot | None = None
        self._id_width = self._word_width = 0
        self.label(Content("Features"))

    def show(self, snapshot: Snapshot) -> None:
        before, self._snapshot = self._snapshot, snapshot
        self._reviews = {review.key: review for review in snapshot.reviews}
        if before and (before.entries, before.reviews) == (snapshot.entries, snapshot.reviews):
            return
        self._id_width = column_width(entry.id for entry in snapshot.entries)
        self._word_width = min(
            12, max((line(word).cell_length for word in set(map(standing_word, snapshot.entries))), default=0)
        )
        self._arrange()
        if self._awaited:
            self.follow(self._awaited)

    def follow(self, key: str) -> None:
        """Select a new item, now or when its snapshot arrives."""
        arrived = self._snapshot and any(entry.key == key for entry in self._snapshot.entries)
        self._awaited = None if arrived else key
        if arrived:
            self.reveal(key)

    def advise(self, advice: "list[Advice]") -> None:
        from featledger.curate.lint.advice import about_ledger

        self.advice, self._habits = {}, about_ledger(advice)
        for each in advice:
            self.advice.setdefault(each.key, []).append(each)
        self._arrange() if self.filter else self._relabel()

    @property
    def marked(self) -> list[Entry]:
        entries = self._snapshot.entries if self._snapshot and self._marks else ()
        return [entry for entry in entries if entry.key in self._marks]

    def toggle_mark(self) -> None:
        if self.selected:
            self._marks ^= {self.selected.key}
            self.move(1)
            self._relabel()
            self.refresh()

    def unmark(self) -> None:
        self._marks = set()
        self._relabel()
        self.refresh()

    @property
    def in_file_order(self) -> bool:
        return not (self.narrowed or self._sort or self._group)

    def highlight(self, moves: list[Move]) -> None:
        changed = {move[1].key: move for move in moves}
        self._set_fresh(self._fresh | changed)
        self.set_timer(FRESH_SECONDS, partial(self._fade, changed))

    def _fade(self, changed: dict[str, Move]) -> None:
        self._set_fresh({key: move for key, move in self._fresh.items() if changed.get(key) is not move})

    def _set_fresh(self, fresh: dict[str, Move]) -> None:
        self._fresh = fresh
        self._relabel()
        self.refresh()

    @property
    def narrowed(self) -> bool:
        return bool(self.filter or self._members_of)

    def _arrange(self) -> None:
        entries = list(self._snapshot.entries if self._snapshot else ())
        if self._members_of:
            members = set(self._members_of.members)
            entries = [entry for entry in entries if entry.key in members]
        if words := self.filter.casefold().split():
            entries = [entry for entry in entries if _matches(entry, words, self.advice.get(entry.key, ()))]
        if self._sort:
            entries.sort(key=_SORTS[self._sort])
        self.set_rows(self._grouped(entries) if self._group else entries)
        if self.narrowed:
            self.when_empty = Content("Nothing matches. ") + hint("back", "clears the filter.")
        else:
            self.when_empty = Content(
                "The ledger has no items yet. They appear here as they are written.\n"
            ) + hints(hint("add", "writes one"), hint("extract", "extracts candidates from the code"))
        self._relabel()

    def _relabel(self) -> None:
        title = Content("Features")
        if self._members_of:
            title += line(shorten(self._members_of.message.partition(":")[0], 44), WARN).pad_left(1)
        if self.filter:
            title += line(f"/{self.filter}", WARN).pad_left(1)
        if self.narrowed and self._snapshot:
            shown = sum(not isinstance(row, Heading) for row in self.rows)
            title += f"{'' if self.filter else ':'} {shown} of {len(self._snapshot.entries)}"
        modes = (self._group and f"grouped by {self._group}", self._sort and f"sorted by {self._sort}")
        # The border names a change wherever its row is, even behind a filter.
        news = line(name_moves(list(self._fresh.values())), ACCENT) if self._fresh else BLANK
        way_out = hint("back", "clears") if self.narrowed else BLANK
        if marked := len(self.marked):
            title += line(f"{marked} marked", KEY).pad_left(1)
            keys = (hint("edit", "edit"), hint("merge", "merge"), hint("deprecate", "deprecate"))
            way_out = hints(*keys, hint("back", "unmarks"))
        elif self.advice and not (self.narrowed or news):
            way_out = Content.assemble(
                (f"{plural(len(self.advice), 'item')} could be better written: type ", DIM), ("/advice", KEY)
            )
        self.label(title, hints(news, Content(", ".join(filter(None, modes))), way_out))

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
                self.go("top")

    def narrow_to(self, finding: Finding) -> None:
        self.filter, self._members_of = "", finding
        self._arrange()
        self.go("top")

    def widen(self) -> None:
        if self.narrowed:
            self.filter, self._members_of = "", None
            self._rearrange()

    def next_sort(self) -> None:
        self._sort = _after(self._sort, _SORTS)
        self._rearrange()

    def next_grouping(self) -> None:
        self._group = _after(self._group, _GROUPS)
        self._rearrange()

    def _rearrange(self) -> None:
        self._arrange()
        self.move(0)

    def reveal(self, key: str) -> None:
        """Select an item, dropping the filter if that hides it."""
        if not self.select(key):
            self.widen()
            self.select(key)

    def key_of(self, row: Entry) -> str:
        return row.key

    def entry(self) -> Entry | None:
        return self.selected

    def review(self) -> Finding | None:
        return self._reviews.get(self.selected.key) if self.selected else None

    def describe(self, row: Entry, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        sought = "advice" in self.filter.casefold().split()
        own = self.advice.get(row.key)
        advice = list(advice_with_keys(own, {} if sought else self._habits)) if own else []
        if not sought:
            return row.id, describe_entry(row, snapshot, advice=advice)
        # It is what the person is looking for, so it goes right under the title, in full.
        paragraphs = describe_entry(row, snapshot)
        return row.id, chain(islice(paragraphs, 1), advice, paragraphs)

    def draw(self, row: Entry) -> Content:
        style = STYLES[row.standing]
        title_style = f"strike {DIM}" if row.state is State.DEPRECATED else ""
        text = Content.assemble(
            (("● " if row.key in self._marks else "  ") if self._marks else "", KEY),
            (f"{SYMBOLS[row.standing]} ", f"bold {style}"),
            cell(line(row.id), self._id_width, self.columns // 4),
            "  ",
            line(standing_word(row), style).truncate(self._word_width, ellipsis=True, pad=True),
            "  ",
            (f"{EDITED} " if row.key in self._reviews else "", f"bold {WARN}"),
            line(row.item.title[: 4 * self.columns], title_style),
        )
        if move := self._fresh.get(row.key):
            note = Content.styled(move_note(move), f"italic {ACCENT}")
            if text.cell_length + note.cell_length + 3 <= self.columns:
                return spread(text, note, self.columns - 1)
        return text
