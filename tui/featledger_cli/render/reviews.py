"""Outside edits with their diffs, word by word."""

from collections.abc import Sequence

from rich.text import Text

from featledger.model.diff import word_diff
from featledger.model.findings import Change, Finding
from featledger.model.text import one_line
from featledger_cli.render.console import console, literal, print_pairs

# Git's own notation for a word diff, so that it reads without colour too.
_LOOKS = {"same": ("{}", ""), "old": ("[-{}-]", "red"), "new": ("{{+{}+}}", "green")}


def print_reviews(reviews: Sequence[Finding], *, stderr: bool = False) -> None:
    console.stderr = stderr
    for review in reviews:
        console.print(Text.assemble((one_line(review.id or ""), "bold"), "  ", one_line(review.message)))
        if review.changes:
            print_pairs([(literal(f"  {change.field}", "dim"), _diff(change)) for change in review.changes])
    console.stderr = False


def _diff(change: Change) -> Text:
    pieces = word_diff(change.old, change.new)
    return Text().join(literal(_LOOKS[kind][0].format(text), _LOOKS[kind][1]) for kind, text in pieces)
