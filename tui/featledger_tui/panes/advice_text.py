"""Lint's advice: the reason, and an example of better wording."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.content import Content

from featledger_tui.looks import DIM, WARN, line, prose
from featledger_tui.widgets.text_pane import Hanging

if TYPE_CHECKING:
    from featledger.curate.lint import Advice

ADVISED = "»"


def describe_advice(advice: "Advice") -> Iterator[Hanging]:
    yield Hanging(Content.styled(f"{ADVISED} ", f"bold {WARN}"), line(advice.message))
    if advice.example:
        yield Hanging(Content.styled("  e.g. ", DIM), prose(advice.example, DIM))
