"""The backlog: an inbox of what the agent noticed and left for later."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby

from textual.content import Content

from featledger.model.notes import Backlog, BacklogEntry
from featledger.model.snapshot import Snapshot
from featledger.model.text import plural, shorten
from featledger.views.labels import relative
from featledger_tui.panes.inbox import EntryKey, Inbox
from featledger_tui.panes.item_text import field
from featledger_tui.panes.markdown_text import markdown
from featledger_tui.panes.tab import Tab
from featledger_tui.styles import BAD, BLANK, COOL, DIM, KEY, WARN, hint, hints, line, prose
from featledger_tui.widgets.rows import Heading
from featledger_tui.widgets.text_pane import Paragraph

_NEWS_SECONDS = 8
_NO_FILE = "no file"


class BacklogList(Tab[BacklogEntry]):
    def __init__(self) -> None:
        super().__init__("backlog")
        self.inbox = Inbox(Backlog())
        self.filter = ""
        self.refusals: dict[str, str] = {}  # by the entry's text
        # Set by the first write: from then on a snapshot may be older than what is shown.
        self.reread: Callable[[], None] | None = None
        self._name: str | None = None
        self._news = BLANK
        self._by_path = self._with_finished = False
        self.label(Content("Backlog"))

    def show(self, snapshot: Snapshot) -> None:
        backlog, name = snapshot.backlog, self._name
        if snapshot.last_activity is None:
            return
        self._name = relative(backlog.path, snapshot.root) if backlog.path else ""
        if (backlog, self._name) != (self.inbox.backlog, name):
            if self.reread:
                self.reread()
            else:
                self.take(backlog)

    def take(self, backlog: Backlog) -> None:
        before, self.inbox = self.inbox, Inbox(backlog, self.inbox)
        if _finished(backlog) < _finished(before.backlog):  # an undo
            self._news = BLANK
        self._arrange()

    def tell_done(self, news: str) -> None:
        self._tell(hints(line(news), hint("undo", "undoes")))

    def tell_unsaved(self, retry: str = "") -> None:
        again = hint(retry, "then ↑ brings your text back") if retry else BLANK
        self._tell(hints(line("Not saved.", f"bold {BAD}"), again))

    def _tell(self, news: Content) -> None:
        """Show news in the border, since a toast for every key would cover the next entry's detail."""
        self._news = news
        self._relabel()
        self.set_timer(_NEWS_SECONDS, partial(self._fade, news))

    def _fade(self, news: Content) -> None:
        if news is self._news:
            self._news = BLANK
            self._relabel()

    @property
    def narrowed(self) -> bool:
        return bool(self.filter or self.inbox.marks)

    @property
    def targets(self) -> list[BacklogEntry]:
        """What a key acts on: the marked entries, else the one under the cursor."""
        row = self.selected
        return self.inbox.marked or ([row] if row and self.inbox.is_open(row) else [])

    def pass_over(self, entries: Sequence[BacklogEntry]) -> None:
        """Move past entries that are dealt with, so that a key typed ahead meets the next one."""
        self.inbox.leave(self.inbox.current(entries))
        if (row := self.selected) and not self.inbox.is_open(row):
            self._select_open((*self.rows[self.cursor :], *reversed(self.rows[: self.cursor])))
        self._rearrange()

    def step_on(self) -> None:
        self._select_open(self.rows[self.cursor + 1 :])

    def _select_open(self, rows: Iterable[BacklogEntry | Heading]) -> None:
        waiting = (row for row in rows if not isinstance(row, Heading) and self.inbox.is_open(row))
        if first := next(waiting, None):
            self.select(self.key_of(first))

    def toggle_mark(self) -> None:
        if row := self.selected:
            self.inbox.marks ^= {self.key_of(row)}
            self.step_on()
            self._rearrange()

    def toggle_finished(self) -> None:
        self._with_finished = not self._with_finished
        self._rearrange()

    def toggle_grouping(self) -> None:
        self._by_path = not self._by_path
        self._rearrange()

    def set_filter(self, text: str) -> None:
        if text != self.filter:
            self.filter = text
            self._rearrange()
            if text:
                self.go("top")

    def widen(self) -> None:
        """Clear the marks; with none, the filter."""
        self.filter = self.filter if self.inbox.marks else ""
        self.inbox.marks.clear()
        self._rearrange()

    def _rearrange(self) -> None:
        self._arrange()
        self.move(0)

    def _arrange(self) -> None:
        everything = self.inbox.backlog.entries
        entries = list(everything) if self._with_finished else self.inbox.waiting
        if words := self.filter.casefold().split():
            entries = [entry for entry in entries if _matches(entry, words)]
        if self._by_path:
            entries.sort(key=lambda entry: (entry.path is None, entry.path))
        titled = self._by_path or len({entry.section for entry in everything}) > 1
        rows: list[BacklogEntry | Heading] = []
        for name, group in groupby(entries, self._group_of):
            members = list(group)
            rows += [Heading(name, len(members)), *members] if name and titled else members
        self.when_empty = self._absence()
        self.set_rows(rows)
        self._relabel()

    def _group_of(self, entry: BacklogEntry) -> str:
        return (entry.path or _NO_FILE) if self._by_path else entry.section

    def _absence(self) -> Content:
        backlog = self.inbox.backlog
        if self.filter:
            return Content("Nothing matches. ") + hint("back", "clears the filter.")
        if backlog.entries:
            finished = f"shows the {len(backlog.entries)} finished."
            return Content("Nothing is left to triage. ") + hint("show_finished", finished)
        name = self._name
        absent = f"{name} has no entries." if name else "No backlog yet. Lines of a BACKLOG.md appear here."
        return prose("\n".join((absent, *backlog.warnings, ""))) + hint("add_entry", "adds an entry.")

    def _relabel(self) -> None:
        inbox, title = self.inbox, Content("Backlog")
        if self.filter:
            shown = sum(not isinstance(row, Heading) for row in self.rows)
            total = len(inbox.backlog.entries if self._with_finished else inbox.waiting)
            title += line(f"/{self.filter}", WARN).pad_left(1) + f" {shown} of {total}"
        if inbox.marks:
            title += Content.styled(f"  {len(inbox.marks)} marked", KEY)
        warnings = inbox.backlog.warnings
        source = line(warnings[0], WARN) if warnings else line(self._name or "")
        finished = len(inbox.backlog.entries) - len(inbox.waiting)
        toggle = hint("show_finished", f"{'hides' if self._with_finished else 'shows'} {finished} finished")
        way_out = hint("back", "clears") if self.narrowed else toggle if finished else BLANK
        unread = hint("show_unread", f"shows {plural(len(inbox.backlog.unread), 'other line')}")
        offers = hints(self._news or source, way_out)
        has_room = offers.cell_length + unread.cell_length + 5 <= (self.columns or 80)
        self.label(title, hints(offers, unread) if inbox.backlog.unread and has_room else offers)

    def key_of(self, row: BacklogEntry) -> EntryKey:
        return self.inbox.key(row)

    def badge(self) -> Content:
        waiting = self.inbox.waiting
        asking = Content.styled("?", f"bold {WARN}") if any(entry.question for entry in waiting) else BLANK
        return Content.styled(f"({len(waiting)})", DIM) + asking if waiting else BLANK

    def draw(self, row: BacklogEntry) -> Content:
        text = row.text[: 4 * self.columns]
        remark = line(row.remark, f"italic {DIM}").pad_left(2) if row.remark else BLANK
        if not self.inbox.is_open(row):
            return Content.assemble(("✓ ", DIM), line(text, f"strike {DIM}"), remark)
        if self.key_of(row) in self.inbox.marks:
            return Content.assemble(("● ", KEY), line(text, "bold"))
        symbol = ("? ", f"bold {WARN}") if row.question else ("○ ", DIM)
        return Content.assemble(
            ("! ", f"bold {BAD}") if row.text in self.refusals else symbol,
            ("≈ " if self.inbox.twins(row) else "", f"bold {COOL}"),
            line(text),
            remark,
        )

    def describe(self, row: BacklogEntry, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        return f"Entry {row.n}", self._paragraphs(row)

    def _paragraphs(self, row: BacklogEntry) -> Iterable[Paragraph]:
        waiting = self.inbox.is_open(row)
        yield from (prose(row.text, "bold"), BLANK)
        if waiting and (refusal := self.refusals.get(row.text)):
            yield field("Refused", prose(refusal, BAD))
        if row.remark:
            yield field("Triage", prose(row.remark))
        for twin in self.inbox.twins(row):
            yield field("≈ Like", line(shorten(twin.text, 200), COOL))
        if row.body:
            yield from markdown(row.body)
            yield BLANK
        place = f"{row.path}:{row.path_line}" if row.path_line else row.path
        state = "finished" if not waiting else "a question for you" if row.question else "open"
        priority = "" if row.priority is None else f"P{row.priority}"
        facts = {
            "State": state,
            "Priority": priority,
            "File": place,
            "Section": row.section,
            "Line": str(row.line),
        }
        yield from (field(name, line(value)) for name, value in facts.items() if value)
        yield from (field("Warning", prose(warning, WARN)) for warning in self.inbox.backlog.warnings)


def _finished(backlog: Backlog) -> int:
    return sum(entry.done for entry in backlog.entries)


def _matches(entry: BacklogEntry, words: list[str]) -> bool:
    fields = (entry.text, entry.body, entry.remark, entry.section, "question" if entry.question else "")
    text = " ".join(fields).casefold()
    return all(word in text for word in words)
