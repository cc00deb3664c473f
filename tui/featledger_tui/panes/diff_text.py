"""An outside edit word by word, and a changed test line by line."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from featledger.model.changed_tests import file_diff, is_about_tests, reports
from featledger.model.diff import word_diff
from featledger.model.findings import Change, Finding, changed_files
from featledger.model.text import name_some
from featledger_tui.styles import BAD, BLANK, BUSY, DIM, WARN, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph

# New text is not green: only proof is.
_WORDS = {"same": "", "old": f"{BAD} on $error 15%", "new": f"bold {BUSY} on $primary 15%"}
_LINE_COLOURS = {"same": DIM, "old": BAD, "new": BUSY}


def describe_changes(changes: Sequence[Change]) -> Iterator[Hanging]:
    """Each field as it was (-) and as it became (+), with the words that differ marked."""
    width = max([9, *(len(change.field) for change in changes)]) + 1
    for change in changes:
        pieces, name = list(word_diff(change.old, change.new)), line(change.field, DIM)
        for sign, side in (("- ", "old"), ("+ ", "new")):
            if words := [
                prose(text, _WORDS[kind]) for kind, text in pieces if text and kind in ("same", side)
            ]:
                lead = name.truncate(width, pad=True) + Content.styled(sign, _LINE_COLOURS[side])
                yield Hanging(lead, Content.assemble(*words))
                name = BLANK


def describe_diff(finding: Finding) -> Iterator[Paragraph]:
    """The finding's changes, in the form that suits them."""
    if not is_about_tests(finding):
        yield from describe_changes(finding.changes)
        return
    for diff in map(file_diff, finding.changes):
        yield Content.assemble((diff.path, "bold"), (f"  {diff.note}", DIM))
        for gutter, row in diff.rows:
            colour = _LINE_COLOURS[row.side]
            words = (prose(text, _WORDS[side] or colour) for side, text in row.pieces)
            yield Hanging(Content.styled(gutter, colour), Content.assemble(*words))


def describe_test_review(group: Sequence[Finding]) -> Iterator[Paragraph]:
    """One change of the tests, under what the accepted version reported for each item that it holds."""
    ids = name_some([review.id or "" for review in group])
    passes = "Passes" if len(group) == 1 else f"{ids} pass"
    yield line(f"{passes} only since {changed_files(group[0].changes)} changed.", f"bold {WARN}")
    yield from map(line, reports(group))
    yield from describe_diff(group[0])
