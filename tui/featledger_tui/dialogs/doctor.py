"""The doctor's findings."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from featledger.agents.doctor.diagnosis import CheckGroup, Diagnosis, Grade
from featledger.model.text import spaced
from featledger.views.labels import GRADES
from featledger_tui.dialogs.reader import Reader
from featledger_tui.styles import BAD, BLANK, COLOURS, DIM, WARN, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_RANKS = {grade: rank for rank, grade in enumerate(GRADES)}


class Doctor(Reader):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,H", "answer(False)", priority=True)]

    def __init__(self, diagnosis: Diagnosis) -> None:
        self._diagnosis = diagnosis
        super().__init__(Content("Doctor"))

    def paragraphs(self) -> Iterator[Paragraph]:
        diagnosis = self._diagnosis
        yield line(diagnosis.summary, f"bold {BAD}" if diagnosis.count(Grade.RED) else "bold")
        for part in sorted(
            diagnosis.parts, key=lambda part: all(c.grade is not Grade.RED for c in part.checks)
        ):
            yield BLANK
            yield from _describe(part)


def _describe(part: CheckGroup) -> Iterator[Paragraph]:
    yield line(part.title, "bold")
    for check in sorted(part.checks, key=lambda check: _RANKS[check.grade]):
        label = GRADES[check.grade]
        style = COLOURS[label.tone]
        name = line(spaced(check.name), f"bold {style}".strip())
        yield Hanging(Content.styled(f" {label.symbol} ", style), name + "  " + prose(check.reason))
        if check.advice:
            yield Hanging(Content("   "), prose(check.advice, DIM))
    if part.plan:
        yield Hanging(Content(" "), line(part.plan, WARN))
        for move in part.moves:
            yield Hanging(
                Content("   "), line(f"{move.heading} (lines {move.first}–{move.last}) → {move.to}")
            )
