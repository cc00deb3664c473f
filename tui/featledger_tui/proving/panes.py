"""The list of results, and the evidence for the selected one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from featledger.extract.candidate import SourceLine
from featledger.extract.excerpt import excerpt
from featledger.model.pictures import Gallery
from featledger.model.proving import Judged, Outcome
from featledger.model.snapshot import Entry
from featledger.model.text import plural
from featledger.views.labels import OUTCOMES, Label
from featledger_tui.extraction.source_pane import numbered_code
from featledger_tui.keymap import ACTIONS
from featledger_tui.panes.item_text import describe_blame, numbered_steps
from featledger_tui.proving.choices import EFFECTS, Choices
from featledger_tui.styles import BAD, BLANK, BUSY, COLOURS, COOL, DIM, FAINT, KEY, labelled, line, prose
from featledger_tui.widgets.rows import Heading, RowList, cell, column_width
from featledger_tui.widgets.text_pane import Hanging, Paragraph, TextPane

_BEING_TRIED = Label("…", "busy", "being tried")
_TO_WRITE = Label("…", "busy", "to write")
_NEEDS_EYE = Label("◉", OUTCOMES[Outcome.GUESS].tone, "needs an eye")
# In the order of the list.
GROUPS = {
    OUTCOMES[Outcome.PROVEN]: "its test passes, and fails without the feature",
    OUTCOMES[Outcome.FAILING]: "its own test fails",
    OUTCOMES[Outcome.NOT_BUILT]: "claimed, but the code is not there",
    OUTCOMES[Outcome.GUESS]: "a likely test: read it, then decide",
    _BEING_TRIED: "does its test fail without the feature?",
    _TO_WRITE: "the agent takes them in turn",
    _NEEDS_EYE: f"no test can tell: {ACTIONS['attest'].key} attests it",
    OUTCOMES[Outcome.NO_TEST]: "found none, so it stays a claim",
}
_SOURCE_LINES = 40  # of each test
_LONGEST_ID = 24


def group_of(judged: Judged) -> Label:
    if judged.needs_eye:
        return _NEEDS_EYE
    if judged.queued:
        return _TO_WRITE
    undecided = judged.outcome is Outcome.GUESS and not judged.settled
    return _BEING_TRIED if undecided else OUTCOMES[judged.outcome]


def galleries_of(judged: Judged) -> list[Gallery]:
    fails = judged.fails or judged.outcome is Outcome.FAILING
    return [Gallery("It fails" if fails else "It passes", not fails, judged.pictures)]


class Row(NamedTuple):
    entry: Entry
    judged: Judged


class Results(RowList[Row]):
    def __init__(self, choices: Choices) -> None:
        super().__init__("results")
        self._choices = choices
        self._id_width = self._title_width = 0

    def show(self, rows: Sequence[Row]) -> None:
        self._id_width = column_width(row.entry.id for row in rows)
        self._title_width = column_width(row.entry.item.title for row in rows)
        listed: list[Row | Heading] = []
        for label, meaning in GROUPS.items():
            if group := [row for row in rows if group_of(row.judged) == label]:
                listed += [Heading(str(label), len(group), COLOURS[label.tone], meaning), *group]
        self.set_rows(listed)
        if not self.moved:
            self.rewind()

    def key_of(self, row: Row) -> str:
        return row.entry.key

    def draw(self, row: Row) -> Content:
        entry, judged = row
        box = line("[x]", KEY) if self._choices.has(judged) else Content.styled("[ ]", DIM)
        name = cell(line(entry.id, "bold"), self._id_width, _LONGEST_ID)
        lead = Content.assemble(box if judged.outcome in EFFECTS else "   ", " ", name, "  ")
        room = min(self._title_width, (self.columns - lead.cell_length) // 2)
        return Content.assemble(lead, cell(line(entry.item.title), room, room), "  ", _reason(judged))


def _reason(judged: Judged) -> Content:
    why = line(judged.why, DIM)
    if judged.blame and judged.blame.commit:
        return line(f"broke in {judged.blame.commit[:7]}", BAD) + "  " + why
    return why


def _whole_code(data: bytes) -> Iterator[Paragraph]:
    """No line is cut, since the person agrees to code that they cannot open anywhere else."""
    lines = data.decode("utf-8-sig", errors="replace").splitlines()
    for number, text in enumerate(lines, 1):
        yield Hanging(Content.styled(f"{number:>{len(str(len(lines)))}} ", FAINT), prose(text))


class Evidence(TextPane):
    def __init__(self, root: Path) -> None:
        super().__init__("evidence")
        self._root = root
        self._row: Row | None = None
        self._running = False

    def show(self, row: Row | None, running: bool) -> None:
        before, was_running, self._row, self._running = self._row, self._running, row, running
        if (row, running) != (before, was_running):
            if not (row and before and row.entry.key == before.entry.key):
                self.scroll_line(0)
            self.rewrap()
        if row is None:
            self.label(line("Evidence"))
            return
        tests = line(plural(len(row.judged.tests), "test"), DIM) if row.judged.tests else None
        self.label(line(row.entry.id) + "  " + labelled(group_of(row.judged)), tests)

    def paragraphs(self) -> Iterator[Paragraph]:
        if self._row is None:
            return
        item, judged = self._row.entry.item, self._row.judged
        yield prose(item.title, "bold")
        if judged.second_turn:
            yield prose(judged.second_turn, BUSY)
        yield prose(judged.why, COLOURS[group_of(judged).tone])
        if judged.written and judged.outcome is not Outcome.PROVEN:
            fails = "Is the app wrong? Then y takes the claim back."
            yield prose(
                fails if judged.fails else "Does this test show the feature? Then y takes it.", "bold"
            )
        if judged.blame:
            yield from describe_blame(judged.blame)
        elif self._running and not judged.settled and judged.outcome is Outcome.FAILING:
            yield line("Looking for the commit that broke it…", BUSY)
        if judged.command:
            yield Hanging(Content.styled("$ ", DIM), prose(judged.command, BUSY))
        # The test that the command names comes before its helpers.
        for place in sorted(judged.tests, key=lambda each: each.file not in (judged.command or "")):
            written = dict(judged.written).get(place.file)
            where = f":{place.line}" if written is None else ", by the agent"
            name = line(place.file + where, COOL) + " "
            yield name + Content.styled("─" * (self.columns - name.cell_length), FAINT)
            if written is None:
                lines = excerpt(self._root, SourceLine(place.file, max(1, place.line)), _SOURCE_LINES)
                yield from numbered_code(lines, self.columns)
            else:
                yield from _whole_code(written)
        if judged.outcome is Outcome.NO_TEST and judged.settled:
            bind, walk = ACTIONS["bind"].key, ACTIONS["attest"].key
            yield line(f"{walk} attests it. In the feature list, {bind} binds a command.", DIM)
        if item.steps or item.description != item.title:
            yield BLANK
            if item.description != item.title:
                yield prose(item.description)
            yield from numbered_steps(item.steps)
