"""What waits for review: outside edits word by word, and changed tests line by line."""

import shlex
from collections.abc import Sequence

from rich.text import Text

from featledger.model.changed_tests import file_diff, reports
from featledger.model.diff import word_diff
from featledger.model.findings import Change, Finding, FindingKind, by_cause, changed_files
from featledger.model.text import name_some, one_line
from featledger_cli.render.console import console, literal, print_pairs

# Git's own notation for a word diff, so that it reads without colour too.
_LOOKS = {"same": ("{}", ""), "old": ("[-{}-]", "red"), "new": ("{{+{}+}}", "green")}


def print_reviews(reviews: Sequence[Finding], *, stderr: bool = False) -> None:
    console.stderr = stderr
    for group in by_cause(reviews):
        if (review := group[0]).is_test_review:
            _print_tests(group)
            continue
        console.print(Text.assemble((one_line(review.id or ""), "bold"), "  ", one_line(review.message)))
        if review.changes:
            print_pairs([(literal(f"  {change.field}", "dim"), _diff(change)) for change in review.changes])
        elif review.kind is FindingKind.HOLLOW:
            _print_under(literal(review.advice, "dim"))
    console.stderr = False


def _print_tests(group: Sequence[Finding]) -> None:
    ids, changes = [one_line(review.id or "") for review in group], group[0].changes
    said = f"{'Passes' if len(group) == 1 else 'Pass'} only since {changed_files(changes)} changed"
    console.print(Text.assemble((name_some(ids), "bold"), "  ", one_line(said)))
    for reported in reports(group):
        _print_under(literal(reported, "yellow"))
    for diff in map(file_diff, changes):
        _print_under(Text.assemble((diff.path, "bold"), (f"  {diff.note}", "dim")))
        for gutter, line in diff.rows:
            style = _LOOKS[line.side][1] or "dim"
            text = Text().join(
                literal(part, style + " bold" * (side != "same")) for side, part in line.pieces
            )
            print_pairs([(literal(f"  {gutter[:-1]}", style), text)], gap=1)
    _print_under(literal(f"`featledger accept {shlex.join(ids)}` keeps it, and `restore` undoes it.", "dim"))


def _print_under(text: Text) -> None:
    print_pairs([(Text(), text)])


def _diff(change: Change) -> Text:
    pieces = word_diff(change.old, change.new)
    return Text().join(literal(_LOOKS[kind][0].format(text), _LOOKS[kind][1]) for kind, text in pieces)
