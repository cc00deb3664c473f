"""Changed tests as a person reads them: what the accepted version reported, and the lines that differ."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from featledger.model.diff import DiffLine, Side, line_diff
from featledger.model.findings import Change, Finding, FindingKind
from featledger.model.runs import with_reason
from featledger.model.text import changed_words, name_some, one_line, shorten

_OF_TESTS = (FindingKind.TEST_CHANGED, FindingKind.TEST_DELETED, FindingKind.TEST_SKIPPED)
_SIGNS = {"same": " ", "old": "-", "new": "+"}


class FileDiff(NamedTuple):
    path: str
    note: str  # such as "+1 -2", or "deleted"
    rows: list[tuple[str, DiffLine]]  # each with its gutter: the line's number and its sign


def is_about_tests(finding: Finding) -> bool:
    """Whether its changes are code, to be read line by line."""
    return finding.kind in _OF_TESTS


def file_diff(change: Change) -> FileDiff:
    hunks = line_diff(change.old, change.new)
    lines = [each for hunk in hunks for each in hunk]
    # A single test, named as `file::test`, does not know where in its file it stands.
    width = 0 if "::" in change.field else len(str(max((each.number for each in lines), default=0)))
    rows = []
    for index, hunk in enumerate(hunks):
        rows += [(f"{'⋮':>{width}}   ", DiffLine("same", 0, ()))] if index else []
        rows += [(f"{each.number if width else '':>{width}} {_SIGNS[each.side]} ", each) for each in hunk]
    added, removed = (sum(each.side == side for each in lines) for side in ("new", "old"))
    note = "deleted" if not change.new else "new" if not change.old else f"+{added} -{removed}"
    return FileDiff(one_line(change.field), note if lines else "no line differs", rows)


def first_lines(change: Change) -> list[str]:
    """The path, with the first line that was taken away and the first that was added."""
    diff = file_diff(change)
    rows = filter(None, (_first(diff, "old"), _first(diff, "new")))
    return [f"{diff.path} ({diff.note})", *(gutter + shorten(each.text, 120) for gutter, each in rows)]


def first_words(change: Change) -> str:
    """The same, as part of a sentence."""
    diff = file_diff(change)
    old, new = _first(diff, "old"), _first(diff, "new")
    if old and new:
        return changed_words(f"{diff.path}:{new[1].number}", old[1].text, new[1].text)
    return f"{diff.path}: {diff.note}"


def _first(diff: FileDiff, side: Side) -> tuple[str, DiffLine] | None:
    return next((row for row in diff.rows if row[1].side == side and row[1].text.strip()), None)


def reports(reviews: Sequence[Finding]) -> Iterator[str]:
    """What the accepted tests said, each thing once, with the items that it is about unless that is all."""
    ids: dict[str, list[str]] = {}
    for review in reviews:
        ids.setdefault(review.reported, []).append(review.id or "")
    for reported, names in ids.items():
        fails = f"The accepted version fails{f' for {name_some(names)}' * (len(ids) > 1)}"
        yield one_line(with_reason(fails, reported))
