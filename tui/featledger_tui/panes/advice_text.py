"""Lint's advice: the reason, and an example of better wording."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from textual.content import Content

from featledger_tui.styles import DIM, WARN, hint, hints, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph

if TYPE_CHECKING:
    from featledger.curate.lint.advice import Advice

ADVISED = "»"


def describe_advice(advice: "Advice") -> Iterator[Hanging]:
    yield Hanging(Content.styled(f"{ADVISED} ", f"bold {WARN}"), line(advice.message))
    if advice.example:
        yield Hanging(Content.styled("  e.g. ", DIM), prose(advice.example, DIM))


def advice_with_keys(advice: "Sequence[Advice]") -> Iterator[Paragraph]:
    for each in advice:
        yield from describe_advice(each)
    fix = [hint("fix", "fixes it")] if any(each.fix for each in advice) else []
    if keys := hints(
        *fix, hint("edit", "edits"), hint("assist", "asks"), hint("dismiss_advice", "dismisses")
    ):
        yield keys.pad_left(2)
