"""The priority that a ledger would itself write for a level on the scale of P0 to P3."""

import math
from collections import Counter
from collections.abc import Sequence

from featledger.ledger.vocabulary import PRIORITY_WORDS, fold
from featledger.model.items import Item, State

LOWEST = 3
_MOST_LEVELS = 5  # numbers that go higher give the order of the work
# Many tools know no word above "high", so one is written only where the ledger has it already.
_SEVERITY, _MOSCOW = ("high", "high", "medium", "low"), ("must", "must", "should", "could")


def priority_for(items: Sequence[Item], level: int) -> str:
    """The level in the items' own words or numbers, or as "P1" where they have none that we can rank."""
    used = [text for text, _ in Counter(item.priority for item in items if item.priority).most_common()]
    ranked = [item for item in items if math.isfinite(item.rank)]
    if used and _word_in(used[0]):
        return _word(used, min(level, LOWEST))
    if numbered := [item for item in ranked if item.priority[0] not in "pP" and not _word_in(item.priority)]:
        return _number(numbered, level)
    letter = "p" if ranked and ranked[0].priority.startswith("p") else "P"
    return next((item.priority for item in ranked if item.rank == level), f"{letter}{level}")


def _word_in(priority: str) -> str:
    return next((word for word in PRIORITY_WORDS if fold(priority).startswith(word)), "")


def _word(used: list[str], level: int) -> str:
    like, known = used[0], _word_in(used[0])
    word = (_MOSCOW if known in _MOSCOW else _SEVERITY)[level]
    for wanted in (level, PRIORITY_WORDS[word]):
        if text := next((text for text in used if PRIORITY_WORDS.get(_word_in(text)) == wanted), None):
            return text
    word = word.upper() if like.isupper() else word.title() if like[0].isupper() else word
    return word + (like[len(known) :] if known in _MOSCOW else "")  # as in "must-have"


def _number(items: list[Item], level: int) -> str:
    first, last = min(item.rank for item in items), max(item.rank for item in items)
    if last <= _MOST_LEVELS:
        rank = level + (first > 0)
        return next((item.priority for item in items if item.rank == rank), str(rank))
    finished = (State.PASSING, State.DEPRECATED)
    waiting = sorted((item for item in items if item.state not in finished), key=lambda item: item.rank)
    if not waiting or level >= LOWEST:
        return str(int(last) + 1 + (0 if waiting else level))
    return waiting[len(waiting) * level // LOWEST].priority
