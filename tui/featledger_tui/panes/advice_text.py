"""Lint's advice: the reason, and an example of better wording."""

from collections.abc import Iterator, Mapping, Sequence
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


def advice_with_keys(advice: "Sequence[Advice]", habits: Mapping[str, str]) -> Iterator[Paragraph]:
    """An item's advice. For a rule among `habits`, the line about the ledger stands in its place."""
    for each in advice:
        if each.widespread and each.rule in habits:
            yield Hanging(Content.styled(f"{ADVISED} ", DIM), line(habits[each.rule], DIM))
        else:
            yield from describe_advice(each)
    fix = [hint("fix", "fixes it")] if any(each.fix for each in advice) else []
    if keys := hints(
        *fix, hint("edit", "edits"), hint("assist", "asks"), hint("dismiss_advice", "dismisses")
    ):
        yield keys.pad_left(2)
