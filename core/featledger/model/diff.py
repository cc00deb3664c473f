"""What changed in a text, word by word or line by line."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal, NamedTuple

from featledger.model.regex import Regex
from featledger.model.text import printable

Side = Literal["same", "old", "new"]
Piece = tuple[Side, str]

# Chinese and Japanese put no space between words, so there a character is one.
_WORD = Regex(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|\s+|.", re.DOTALL)
_MAX_WORDS = 2000  # matching is quadratic
_CONTEXT = 1  # lines on each side of a change
_OPENS_A_TEST = Regex(r"\s*(?:async |pub )*(?:(?:def|fn|func|function) |(?:it|test)\b[.(])")


class DiffLine(NamedTuple):
    side: Side
    number: int  # from 1; in the old text for an old line, else in the new one
    pieces: tuple[Piece, ...]  # where it takes another line's place, the words that they share are "same"

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.pieces)


def word_diff(old: str, new: str) -> list[Piece]:
    """Compares two texts word by word, as pieces that are in both, only in `old` or only in `new`."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    if len(before) + len(after) > _MAX_WORDS:
        return _swap(old, new)
    pieces: list[Piece] = []
    taken = given = ""
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after, False).get_opcodes():
        text = "".join(before[start:end])
        # A lone space between two changes would cut one phrase into crumbs.
        if kind != "equal" or (text == " " and taken and given):
            taken, given = taken + text, given + "".join(after[new_start:new_end])
        else:
            pieces += [*_swap(taken, given), ("same", text)]
            taken = given = ""
    return pieces + _swap(taken, given)


def _swap(old: str, new: str) -> list[Piece]:
    both: list[Piece] = [("old", old), ("new", new)]
    return [piece for piece in both if piece[1]]


@lru_cache(maxsize=32)  # a pane asks again at every key
def line_diff(old: str, new: str) -> tuple[tuple[DiffLine, ...], ...]:
    """Compares two files, as hunks of changed lines with a little context and no common indentation.

    A hunk inside a function or a test begins with the line that names it.
    """
    before, after = (printable(text).removesuffix("\n").split("\n") if text else [] for text in (old, new))
    hunks, shown = [], 0
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT):
        rows: list[tuple[Side, int, str, str | None]] = []  # each with the line that it is set against
        for kind, start, end, new_start, new_end in group:
            taken, given = before[start:end], after[new_start:new_end]
            if kind == "equal":
                rows += [("same", new_start + at + 1, text, None) for at, text in enumerate(given) if text]
                continue
            paired = len(taken) == len(given)
            rows += [
                ("old", start + at + 1, text, given[at] if paired else None) for at, text in enumerate(taken)
            ]
            rows += [
                ("new", new_start + at + 1, text, taken[at] if paired else None)
                for at, text in enumerate(given)
            ]
        if (at := _opening(after, shown, group[0][3], rows[0][2])) is not None:
            rows.insert(0, ("same", at + 1, after[at], None))
        shown = group[-1][4]
        cut = min((_indent(text) for _, _, text, _ in rows if text.strip()), default=0)
        hunks.append(
            tuple(
                DiffLine(side, number, _pieces(side, text[cut:], other and other[cut:]))
                for side, number, text, other in rows
            )
        )
    return tuple(hunks)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _opening(lines: list[str], start: int, end: int, inside: str) -> int | None:
    """The index of the line in this range that opens the function around `inside`, which follows it."""
    depth = _indent(inside)
    for at in reversed(range(start, end)):
        if lines[at].strip() and _indent(lines[at]) < depth:
            if _OPENS_A_TEST.match(lines[at]):
                return at
            depth = _indent(lines[at])
    return None


def _pieces(side: Side, text: str, other: str | None) -> tuple[Piece, ...]:
    if not other:
        return (("same", text),)
    pieces = word_diff(text, other) if side == "old" else word_diff(other, text)
    return tuple(piece for piece in pieces if piece[0] in ("same", side))
