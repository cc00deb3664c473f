"""The doctor's findings."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from featledger.agents.doctor.diagnosis import Diagnosis, Grade, Part
from featledger.views.symbols import MARKS
from featledger_tui.dialogs.reader import Reader
from featledger_tui.styles import BAD, BLANK, DIM, WARN, key_hints, line, prose, spaced
from featledger_tui.widgets.text_pane import Hanging, Paragraph

# Worst first. Only proof is green.
_GRADES = {
    Grade.RED: (MARKS["error"], BAD),
    Grade.ADVICE: (MARKS["warning"], WARN),
    Grade.GOOD: (MARKS["pass"], ""),
    Grade.SKIPPED: (MARKS["hint"], DIM),
}
_RANKS = {grade: rank for rank, grade in enumerate(_GRADES)}


class Doctor(Reader):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,H", "answer(False)", priority=True)]

    def __init__(self, diagnosis: Diagnosis) -> None:
        self._diagnosis = diagnosis
        super().__init__(Content("Doctor"), key_hints(("j k", "scroll"), ("Esc", "close")))

    def paragraphs(self) -> Iterator[Paragraph]:
        diagnosis = self._diagnosis
        yield line(diagnosis.summary, f"bold {BAD}" if diagnosis.count(Grade.RED) else "bold")
        for part in sorted(
            diagnosis.parts, key=lambda part: all(c.grade is not Grade.RED for c in part.checks)
        ):
            yield BLANK
            yield from _describe(part)


def _describe(part: Part) -> Iterator[Paragraph]:
    yield line(part.title, "bold")
    for check in sorted(part.checks, key=lambda check: _RANKS[check.grade]):
        mark, style = _GRADES[check.grade]
        name = line(spaced(check.name), f"bold {style}".strip())
        yield Hanging(Content.styled(f" {mark} ", style), name + "  " + prose(check.reason))
        if check.advice:
            yield Hanging(Content("   "), prose(check.advice, DIM))
    if part.plan:
        yield Hanging(Content(" "), line(part.plan, WARN))
        for move in part.moves:
            yield Hanging(
                Content("   "), line(f"{move.heading} (lines {move.first}–{move.last}) → {move.to}")
            )
