"""Two looks at one commit: its diff, and the list as it then stood. No verb reaches either."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from featledger.git.patches import MAX_FILES, Patch, ledger_diff, read_patch
from featledger.git.repository import Repository
from featledger.history.queries import items_at
from featledger.model.errors import FeatledgerError
from featledger.model.events import Event
from featledger.model.history import Revision
from featledger.model.items import Item, State
from featledger.model.text import plural, shorten, spaced
from featledger.views.labels import SYMBOLS, clock
from featledger_tui.dialogs.reader import Reader
from featledger_tui.panes.event_text import describe_events
from featledger_tui.styles import BAD, BLANK, BUSY, COOL, DIM, STYLES, WARN, line, prose
from featledger_tui.widgets.rows import cell, column_width
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_LONGEST_LINE = 2000  # characters; minified files have longer ones
_HAPPENINGS_SHOWN = 20
_SIGNS = {"+": BUSY, "-": BAD, " ": DIM, "\\": DIM}  # new text is not green: only proof is


class _FromGit(Reader):
    """A reader that opens at once, and fills in when git has answered."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("q", "answer(False)", priority=True)]

    def __init__(self, title: Content, repository: Repository) -> None:
        self._repository = repository
        self._waiting: Content | None = line("Reading…", DIM)
        super().__init__(title)
        self.add_class("-full")

    def read(self) -> None:
        """Ask git for what is to be shown. This runs on another thread."""
        raise NotImplementedError

    def contents(self) -> Iterable[Paragraph]:
        raise NotImplementedError

    def paragraphs(self) -> Iterable[Paragraph]:
        return [self._waiting] if self._waiting else self.contents()

    def on_mount(self) -> None:
        self.run_worker(self._fill())

    async def _fill(self) -> None:
        try:
            await asyncio.to_thread(self.read)
            self._waiting = None
        except FeatledgerError as error:
            self._waiting = prose(error.message, WARN)
        self._page.rewrap()


class CommitDiff(_FromGit):
    _patch: Patch

    def __init__(
        self, repository: Repository, commit: str, revision: Revision | None, events: list[Event]
    ) -> None:
        super().__init__(line(f"Commit {commit[:7]}"), repository)
        self._commit, self._revision, self._events = commit, revision, events
        self._ledger_diff = ""

    def read(self) -> None:
        revision = self._revision
        self._ledger_diff = ledger_diff(self._repository, revision) if revision else ""
        ledger = (revision.path, revision.former_path) if revision else ()
        self._patch = read_patch(self._repository, self._commit, skip=ledger)

    def contents(self) -> Iterator[Paragraph]:
        patch = self._patch
        subject, _, body = patch.message.partition("\n")
        yield line(subject, "bold")
        yield line(f"{patch.author}, {clock(patch.time)}", DIM)
        if self._events:
            yield BLANK
            yield from describe_events(self._events[:_HAPPENINGS_SHOWN])
        if (rest := len(self._events) - _HAPPENINGS_SHOWN) > 0:
            yield line(f"and {rest} more", DIM)
        yield BLANK
        yield line(f"{plural(len(patch.files), 'file')} changed", "bold")
        for file in patch.files[:MAX_FILES]:
            path, added, removed = file.path, file.added, file.removed
            counts = Content.assemble((f"{f'+{added}':>6} ", BUSY), (f"{f'-{removed}':<6} ", BAD))
            yield Hanging(Content.styled(f"{'binary':^14}", DIM) if added is None else counts, line(path))
        if patch.left_out:
            left_out = plural(patch.left_out, "file")
            yield line(f"Too large to show here: {left_out}. `git show {self._commit[:7]}` has all.", WARN)
        if body.strip():
            yield BLANK
            yield prose(body.strip(), DIM)
        yield from _diff_lines(self._ledger_diff + patch.text)


def _diff_lines(diff: str) -> Iterator[Paragraph]:
    in_hunk = False
    for text in diff.removesuffix("\n").split("\n"):
        text = text.removesuffix("\r")
        if text.startswith("diff --git "):
            in_hunk = False
            yield BLANK
            yield prose(text, "bold")
        elif text.startswith("@@"):
            in_hunk = True
            yield prose(text, COOL)
        elif in_hunk:
            style = _SIGNS.get(text[:1], DIM)
            cut = "…" if len(text) > _LONGEST_LINE else ""
            yield Hanging(prose(text[:1], f"bold {style}"), prose(text[1:_LONGEST_LINE] + cut, style))
        elif not text.startswith(("index ", "--- ", "+++ ")):
            yield prose(text, DIM)


class PastList(_FromGit):
    _items: Sequence[Item]

    def __init__(self, repository: Repository, revision: Revision) -> None:
        title = f"THE PAST: the list at {revision.commit[:7]}, {clock(revision.time)}"
        super().__init__(line(title, f"bold {WARN}"), repository)
        self.add_class("-past")
        self._revision = revision

    def read(self) -> None:
        self._items = items_at(self._repository, self._revision)

    def contents(self) -> Iterator[Paragraph]:
        revision, items = self._revision, self._items
        yield line(shorten(revision.subject, 200), "bold")
        if revision.blob is None:
            yield line("This commit deleted the ledger.", WARN)
            return
        if not revision.readable:
            yield line(
                "The ledger was unreadable here. This is the last version before it that parsed.", WARN
            )
        passing = sum(item.state is State.PASSING for item in items)
        yield line(f"{passing} of {len(items)} marked passing, by the file's word. » changed here.", DIM)
        yield BLANK
        changed = {event.lineage for event in revision.events}
        id_width = column_width(item.id for item in items)
        word_width = max((len(item.state) for item in items), default=0)
        for item, lineage in zip(items, revision.lineages, strict=False):
            standing = "claimed" if item.state is State.PASSING else item.state.value
            style = STYLES[standing]
            yield Content.assemble(
                ("» " if lineage in changed else "  ", "bold"),
                (f"{SYMBOLS[standing]} ", f"bold {style}"),
                cell(line(item.id), id_width, 24),
                (f"  {spaced(item.state):<{word_width}}  ", style),
                line(item.title[:400], "bold" if lineage in changed else ""),
            ).truncate(self._page.columns, ellipsis=True)
