"""An item among the others: the same as one, far larger than most, or alone in having no check."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import median

from featledger.curate.lint.advice import Fault
from featledger.curate.lint.english import READ_CHARACTERS
from featledger.model.items import Item, State
from featledger.model.pacing import paced
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.model.words import words_of

_LIKENESS = 0.8  # the share of words in common, where one text only adds to the other
_LIKENESS_WITH_SWAPS = 0.9  # "as CSV" and "as PDF" are two features
_MOST_PER_WORD = 20  # keeps the search linear where every item uses the same few words
_NEIGHBOURS = 5  # on each side
_TIMES_LARGER = 4.5
_LEAST_OVERSIZED = 300  # characters, which unlike words can be counted in any language
# One of these is all that tells "can" from "cannot", or level 1 from level 2.
_DECISIVE = re.compile(
    r"\d+|\b(?:not|no|never|cannot|without|before|after|only|all|out|off)\b|n't|(?<=\w )[A-Z]\b"
    r"|\b(?:un(?!til|der)|dis(?!play))(?=\w{4})"
)
_SAYS_NOTHING = frozenset(words_of("user able my want them there"))


class Neighbours:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.places = {entry.key: place for place, entry in enumerate(entries)}
        self.wordings = [Wording.of(entry.item) for entry in paced(entries)]
        self._words = [_telling(_text(wording)) for wording in paced(self.wordings)]
        self._counts = Counter(word for words in self._words for word in words)
        self._sizes = [_size(entry.item) for entry in entries]
        self._holders: dict[object, list[int]] = defaultdict(list)
        for place, words in enumerate(paced(self._words)):
            for handle in self._handles(words):
                if len(self._holders[handle]) < _MOST_PER_WORD:
                    self._holders[handle].append(place)
        live = [entry.item for entry in entries if entry.state is not State.DEPRECATED]
        self._uses_commands = 3 * sum(bool(item.command) for item in live) >= max(2 * len(live), 1)
        self._uses_checks = 2 * sum(bool(item.command or item.steps) for item in live) >= max(len(live), 1)

    def faults(self, wording: Wording, key: str | None) -> Iterator[Fault]:
        place = self.places.get(key or "", len(self.entries))
        if not wording.command and (self._uses_commands or (self._uses_checks and not wording.steps)):
            lacks = "no command" if wording.steps else "neither a command nor steps"
            message = f"Unlike most items here it has {lacks}, so no run can prove it."
            yield Fault("no_check", message, "pytest tests/test_cart.py::test_add_item")
        yield from self._repeats(wording, place)
        around = self._sizes[max(0, place - _NEIGHBOURS) : place]
        around += self._sizes[place + 1 : place + 1 + _NEIGHBOURS]
        size = _size(wording)
        if size >= _LEAST_OVERSIZED and len(around) > 2 and size >= _TIMES_LARGER * max(median(around), 1):
            yield Fault(
                "oversized",
                f"It is {size / max(median(around), 1):.0f} times as long as its neighbours. Split it.",
                "One item each for “The user can add an item to the cart” and “The user can remove it”",
            )

    def _handles(self, words: frozenset[str]) -> list[object]:
        """Index keys for a set of words. Two sets that are alike must share one of their rarest words."""
        rarest = sorted(words, key=lambda word: (self._counts[word], word))
        return [words, *rarest[: int(len(words) * (1.001 - _LIKENESS)) + 1]] if words else []

    def _repeats(self, wording: Wording, place: int) -> Iterator[Fault]:
        """The faults for earlier items that this one repeats."""
        words = _telling(_text(wording))
        near = {other for handle in self._handles(words) for other in self._holders.get(handle, ())}
        alike = [self.entries[n] for n in sorted(near) if n < place and _are_alike(words, self._words[n])]
        own = self.entries[place] if place < len(self.entries) else None
        if live := next((entry for entry in alike if entry.state is not State.DEPRECATED), None):
            yield Fault(
                "duplicate",
                f"It says nearly the same as {live.id}, “{shorten(live.item.title, 60)}”.",
                "Merge the two, or say what differs: “A guest can fill the cart without signing in”",
            )
        elif alike and not (own and (own.state is State.PASSING or any(_names(e, own) for e in alike))):
            why = f" ({shorten(alike[0].note, 80)})" if alike[0].note else ""
            yield Fault(
                "rebuilds_deprecated",
                f"It says nearly the same as {alike[0].id}, which was deprecated{why}.",
                f"Revive {alike[0].id} if it is wanted after all, or say what is different this time",
            )


def repeats_among(wordings: Sequence[Wording]) -> Iterator[tuple[Wording, Fault]]:
    """The faults of new items that repeat an earlier one of them."""
    words = [_telling(_text(wording)) for wording in wordings]
    for place, wording in enumerate(wordings):
        twins = (wordings[n] for n in range(place) if words[n] and _are_alike(words[place], words[n]))
        if twin := next(twins, None):
            message = f"It says nearly the same as “{shorten(twin.description, 60)}”."
            yield wording, Fault("duplicate", message, "Merge the two, or say what differs")


def _text(wording: Wording) -> str:
    return f"{wording.title}\n{wording.description}"[: 4 * READ_CHARACTERS]


@lru_cache(maxsize=32_768)
def _telling(text: str) -> frozenset[str]:
    return frozenset(words_of(text) - _SAYS_NOTHING | {f"!{word}" for word in _DECISIVE.findall(text)})


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    least = _LIKENESS if shared == min(len(one), len(other)) else _LIKENESS_WITH_SWAPS
    return shared >= least * (len(one) + len(other) - shared) and not any(w[0] == "!" for w in one ^ other)


def _size(item: Item | Wording) -> int:
    return len(item.description) + sum(map(len, item.steps))


def _names(retired: Entry, heir: Entry) -> bool:
    """Whether a deprecated item names `heir` as its successor, as after a split or a merge."""
    text = f"{retired.note} {retired.item.notes} {list(retired.item.fields.values())}"
    return re.search(rf"(?<![\w-]){re.escape(heir.id)}(?![\w-])", text) is not None
