"""Fitting anyone's text into a number of tokens, with no tokenizer at hand."""

import re
from collections.abc import Sequence

from featledger.model.text import one_line

# Priced for the worst case: a syllable, as in a language that the tokenizer never learnt, or else each byte.
_PIECE = re.compile(
    r" ?\b(?:[Tt]he|and|with|that|from|when|then|user|tests?|page|shows?|file|list|[Vv]erify)\b"
    r"| ?[b-df-hl-npr-tvwB-DF-HL-NPR-TW]?[aeiou][cdglmnprst]?| ?[!-~]|.",
    re.DOTALL,
)
_LONGEST_PIECE = 7
_MARK = "..."
_MARK_COST = 2
_COUNT_COST = 8  # "(+20000 more)"


def _price(piece: str) -> int:
    return 1 if piece.isascii() else len(piece.encode(errors="replace"))


def cost(text: str) -> int:
    return sum(map(_price, _PIECE.findall(text)))


def clip(text: str, budget: int, *, keep_end: bool = False) -> str:
    """On one line, and marked where it was cut."""
    reach = _LONGEST_PIECE * (max(budget, 0) + 1)
    line = " ".join(text.split())
    line = one_line(line[-reach:] if keep_end else line[:reach])
    if cost(line) <= budget:
        return line
    pieces, kept, left = _PIECE.findall(line), [], budget - _MARK_COST
    for piece in reversed(pieces) if keep_end else pieces:
        if (left := left - _price(piece)) < 0:
            break
        kept.append(piece)
    return _MARK + "".join(reversed(kept)).lstrip() if keep_end else "".join(kept).rstrip() + _MARK


def share(budget: int, needs: Sequence[int], weights: Sequence[int]) -> list[int]:
    """By weight. What one does not need goes to the others."""
    shares, weight_left = [0] * len(needs), sum(weights)
    for place in sorted(range(len(needs)), key=lambda place: needs[place] / weights[place]):
        shares[place] = min(needs[place], budget * weights[place] // weight_left)
        budget, weight_left = budget - shares[place], weight_left - weights[place]
    return shares


def clip_list(texts: Sequence[str], budget: int, least: int) -> str:
    """As many as can have `least` tokens each, and the number of the rest."""
    shown = [clip(text, budget) for text in texts[: max(1, budget)]]
    needs = [cost(text) + 1 for text in shown]
    if len(shown) < len(texts) or sum(min(need, least) for need in needs) > budget:
        budget -= _COUNT_COST
        while len(needs) > 1 and sum(min(need, least) for need in needs) > budget:
            needs.pop()
    shares = share(budget, needs, [1] * len(needs))
    listed = "; ".join(clip(text, room - 1) for text, room in zip(shown, shares, strict=False))
    return listed + (f" (+{len(texts) - len(needs)} more)" if len(needs) < len(texts) else "")
