"""Which item of one version of a ledger is which item of the next."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise

from featledger.model.items import Item
from featledger.model.records import record

_MIN_REPLACEABLE = 3
_SURVIVING_SHARE_OF_OLD = 0.3
_SURVIVING_SHARE_OF_NEW = 0.5
_MIN_LIKENESS = 0.6
_NEIGHBOURS = 3
_FEW = 8


@record
class Match:
    old_of: list[int | None]  # for each new item, its index in the old list
    removed: list[int]
    replaced: bool


def match_items(old: Sequence[Item], new: Sequence[Item]) -> Match:
    pairs = _Pairs(old, new)
    pairs.by(lambda item: (item.own_id, item.title, item.description, item.steps))
    pairs.by(lambda item: (item.own_id, _plain(item.description)))
    pairs.by(lambda item: _plain(item.description), unique=True)
    pairs.by(lambda item: _plain(item.title), unique=True)
    survivors = len(old) - len(pairs.old_left)
    replaced = (
        len(old) >= _MIN_REPLACEABLE
        and survivors < _SURVIVING_SHARE_OF_OLD * len(old)
        and survivors < _SURVIVING_SHARE_OF_NEW * len(new)
    )
    if not replaced:
        pairs.by(lambda item: item.own_id, unique=True)
        pairs.by(lambda item: item.steps and (item.own_id, item.steps), unique=True)
        pairs.by_likeness()
    return Match(pairs.old_of, list(pairs.old_left), replaced)


class _Pairs:
    def __init__(self, old: Sequence[Item], new: Sequence[Item]) -> None:
        self.old_of: list[int | None] = [None] * len(new)
        self.old_left: dict[int, Item] = {}
        self.new_left: dict[int, Item] = {}
        # Nearly always, nearly every item is where it was.
        for index, (before, after) in enumerate(zip(old, new, strict=False)):
            if before is after or (
                before.description == after.description
                and before.own_id == after.own_id
                and before.title == after.title
                and before.steps == after.steps
            ):
                self.old_of[index] = index
            else:
                self.old_left[index], self.new_left[index] = before, after
        self.old_left.update(enumerate(old[len(new) :], len(new)))
        self.new_left.update(enumerate(new[len(old) :], len(old)))

    def by(self, key: Callable[[Item], Hashable], unique: bool = False) -> None:
        """Pairs items with equal keys, in order. An empty key pairs nothing."""
        if not self.old_left or not self.new_left:
            return
        olds = _grouped(self.old_left, key)
        for value, news in _grouped(self.new_left, key).items():
            if value and value in olds and (not unique or len(olds[value]) == len(news) == 1):
                for old_index, new_index in zip(olds[value], news, strict=False):
                    self._pair(old_index, new_index)

    def by_likeness(self) -> None:
        """Pairs items with similar text. Among many it looks only near the old place, to stay linear."""
        same_id = _grouped(self.old_left, lambda item: item.own_id)
        few = list(self.old_left) if len(self.old_left) <= _FEW else []
        expected = 0
        for index, item in list(self.new_left.items()):
            if index and (previous := self.old_of[index - 1]) is not None:
                expected = previous + 1
            twins = same_id.get(item.own_id, [])[:_NEIGHBOURS] if item.own_id else []
            scores = {
                candidate: _likeness(self.old_left[candidate], item)
                for candidate in (*range(expected, expected + _NEIGHBOURS), index, *twins, *few)
                if candidate in self.old_left
            }
            best = max(scores, key=scores.__getitem__, default=None)
            if best is not None and scores[best] >= _MIN_LIKENESS:
                self._pair(best, index)

    def _pair(self, old_index: int, new_index: int) -> None:
        self.old_of[new_index] = old_index
        del self.old_left[old_index], self.new_left[new_index]


def _grouped(items: dict[int, Item], key: Callable[[Item], Hashable]) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for index, item in items.items():
        groups[key(item)].append(index)
    return groups


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _likeness(old: Item, new: Item) -> float:
    """The share of letter pairs in common, which also works for text without spaces."""
    if old.own_id and new.own_id and old.own_id != new.own_id:
        return 0
    before, after = (set(pairwise(_plain(item.description))) for item in (old, new))
    return 2 * len(before & after) / max(1, len(before) + len(after))
