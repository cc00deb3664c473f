"""An outside edit, word by word."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from featledger.model.diff import word_diff
from featledger.model.findings import Change
from featledger_tui.styles import BAD, BUSY, DIM, line, prose
from featledger_tui.widgets.text_pane import Hanging

# Git's notation, so that it reads without colour. New text is not green: only proof is.
_LOOKS = {
    "same": ("{}", ""),
    "old": ("[-{}-]", f"{BAD} on $error 15%"),
    "new": ("{{+{}+}}", f"bold {BUSY} on $primary 15%"),
}


def describe_changes(changes: Sequence[Change]) -> Iterator[Hanging]:
    width = max([9, *(len(change.field) for change in changes)])
    for change in changes:
        pieces = word_diff(change.old, change.new)
        diff = Content.assemble(
            *(prose(_LOOKS[kind][0].format(text), _LOOKS[kind][1]) for kind, text in pieces)
        )
        yield Hanging(line(change.field, DIM).truncate(width + 1, pad=True), diff)
