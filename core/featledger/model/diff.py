"""What changed in a text, word by word."""

import re
from difflib import SequenceMatcher
from typing import Literal

Piece = tuple[Literal["same", "old", "new"], str]

# Chinese and Japanese put no space between words, so there a character is one.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|\s+|.", re.DOTALL)
_MAX_WORDS = 2000  # matching is quadratic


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
