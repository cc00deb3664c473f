"""An outside edit word by word, and a changed test line by line."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from featledger.model.changed_tests import file_diff, is_about_tests, reports
from featledger.model.diff import word_diff
from featledger.model.findings import Change, Finding, changed_files
from featledger.model.text import name_some
from featledger_tui.styles import BAD, BUSY, DIM, WARN, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph

# Git's notation, so that it reads without colour. New text is not green: only proof is.
_LOOKS = {
    "same": ("{}", ""),
    "old": ("[-{}-]", f"{BAD} on $error 15%"),
    "new": ("{{+{}+}}", f"bold {BUSY} on $primary 15%"),
}
_LINE_COLOURS = {"same": DIM, "old": BAD, "new": BUSY}


def describe_changes(changes: Sequence[Change]) -> Iterator[Hanging]:
    width = max([9, *(len(change.field) for change in changes)])
    for change in changes:
        pieces = word_diff(change.old, change.new)
        diff = Content.assemble(
            *(prose(_LOOKS[kind][0].format(text), _LOOKS[kind][1]) for kind, text in pieces)
        )
        yield Hanging(line(change.field, DIM).truncate(width + 1, pad=True), diff)


def describe_before_and_after(changes: Sequence[Change]) -> Iterator[Paragraph]:
    """Each field as it was and as it became, on lines of their own."""
    for change in changes:
        pieces = list(word_diff(change.old, change.new))
        yield line(f"  {change.field}", DIM)
        for label, side in (("  was ", "old"), ("  now ", "new")):
            words = (prose(text, _LOOKS[kind][1]) for kind, text in pieces if kind in ("same", side))
            yield Hanging(Content.styled(label, DIM), Content.assemble(*words) or line("nothing", DIM))


def describe_diff(finding: Finding) -> Iterator[Paragraph]:
    """The finding's changes, in the form that suits them."""
    if not is_about_tests(finding):
        yield from describe_changes(finding.changes)
        return
    for diff in map(file_diff, finding.changes):
        yield Content.assemble((diff.path, "bold"), (f"  {diff.note}", DIM))
        for gutter, row in diff.rows:
            colour = _LINE_COLOURS[row.side]
            words = (prose(text, _LOOKS[side][1] or colour) for side, text in row.pieces)
            yield Hanging(Content.styled(gutter, colour), Content.assemble(*words))


def describe_test_review(group: Sequence[Finding]) -> Iterator[Paragraph]:
    """One change of the tests, under what the accepted version reported for each item that it holds."""
    ids = name_some([review.id or "" for review in group])
    passes = "Passes" if len(group) == 1 else f"{ids} pass"
    yield line(f"{passes} only since {changed_files(group[0].changes)} changed.", f"bold {WARN}")
    yield from map(line, reports(group))
    yield from describe_diff(group[0])
