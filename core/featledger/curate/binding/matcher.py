"""Which tests read like an item, and like no other item more."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import and_
from typing import NamedTuple

from featledger.curate.binding.hints import is_about_tests
from featledger.curate.similarity import Index, Rarity, Weights, weigh, words_of
from featledger.model.items import Item
from featledger.testsuites.cases import Case, File
from featledger.testsuites.suite import Suite

# A test stays with an item that fits it this well beside its best item, and beside the item's best test.
_BESIDE_RIVAL = 0.75
_BESIDE_BEST = 0.45
# How much of a group must stay with an item for the rest to follow.
_SHARE, _SHARE_IF_NAMED = 0.7, 0.34
_MANY = 5


class Match(NamedTuple):
    cases: list[Case]
    likeness: float  # 0 to 1
    is_subject: bool  # their file or group is named after the item
    fills_file: bool  # a file of many tests, nearly all of which fit no other item better


class _Group(NamedTuple):
    """A file, a class, a describe block, or the tests under a heading comment."""

    name: set[str]
    cases: set[Case]


class Matcher:
    def __init__(self, suite: Suite, items: Sequence[Item]) -> None:
        cases = {case: _case_words(case) for case in suite.cases}
        asked = {item.position: _item_words(item) for item in items if not is_about_tests(item)}
        self._rarity = Rarity([*cases.values(), *asked.values()])
        self._cases = Index({case: self._rarity.vector(words) for case, words in cases.items()})
        self._items = Index({place: self._rarity.vector(words) for place, words in asked.items()})
        self._groups = {file: list(_groups(file)) for file in suite.files}
        titles: dict[str, set[int]] = {}
        for item in items:
            for word in words_of(item.title):
                titles.setdefault(word, set()).add(item.position)
        # The tests of a group, short of a whole file, that is named after some item.
        self._spoken_for = {
            case
            for _, *inner in self._groups.values()
            for group in inner
            if group.name and reduce(and_, [titles.get(word, set()) for word in group.name])
            for case in group.cases
        }
        self._best_fit = cache(self._best_fit_of)

    def matches(self, item: Item, hinted: Sequence[File]) -> dict[File, Match]:
        likeness = self._cases.likeness(self._rarity.vector(_item_words(item)))
        best: dict[File, float] = {}
        for case, score in likeness.items():
            best[case.file] = max(score, best.get(case.file, 0))
        likely = sorted(best, key=lambda file: (-best[file], file.name))[:8]
        title = words_of(f"{item.title} {item.own_id or ''}")
        found = {}
        for file in dict.fromkeys([*likely, *(file for file in hinted if file in best)]):
            scores = {case: likeness.get(case, 0) for case in file.cases}
            if match := self._match(file, scores, title):
                found[file] = match
        return found

    def _match(self, file: File, scores: dict[Case, float], title: set[str]) -> Match | None:
        own = {case for case, fit in scores.items() if fit >= _BESIDE_RIVAL * self._best_fit(case) > 0}
        least = _BESIDE_BEST * max(scores.values())
        strong = {case for case in own if scores[case] >= least}
        # A group that is largely the item's comes whole: one lucky test proves little.
        named: set[Case] = set()
        won: set[Case] = set()
        for group in self._groups[file]:
            share = len(group.cases & own) / len(group.cases)
            if group.name and group.name <= title and share >= _SHARE_IF_NAMED:
                named |= group.cases
            elif group.cases & strong and share >= _SHARE:
                won |= group.cases
        if named:
            # Beside a group of its own, it takes only the strays that fit no other item better.
            strong = {
                case for case in strong - self._spoken_for if scores[case] >= 0.99 * self._best_fit(case)
            }
            won = won if won & strong else set()
        cases = [case for case in file.cases if case in named or case in won or case in strong]
        if not cases:
            return None
        top = sorted((scores[case] for case in cases), reverse=True)[:3]
        return Match(cases, sum(top) / len(top), bool(named), len(won) == len(file.cases) >= _MANY)

    def _best_fit_of(self, case: Case) -> float:
        return max(self._items.likeness(self._cases.vectors[case]).values(), default=0)


def _subject(file: File) -> str:
    folder, _, name = file.name.rpartition("/")
    stem = name.partition(".")[0]
    return folder.rpartition("/")[2] if stem in ("tests", "test", "index", "mod", "lib", "main") else stem


def _groups(file: File) -> Iterator[_Group]:
    yield _Group(words_of(_subject(file)), set(file.cases))
    members: dict[tuple[str, ...], set[Case]] = {}
    for case in file.cases:
        outer = case.path[:-1]
        paths = [outer[: depth + 1] for depth in range(len(outer))]
        for path in [*paths, (*outer, case.section)] if case.section else paths:
            members.setdefault(path, set()).add(case)
    for path, cases in members.items():
        # Numbering, as in "3b - Login", is no part of the name.
        yield _Group({word for word in words_of(path[-1]) if not re.search(r"\d", word)}, cases)


def _item_words(item: Item) -> Weights:
    steps = " ".join(item.steps)
    # However long the steps are, they must not drown the title.
    weight = min(0.6, 1.1 * (len(words_of(item.title)) / (len(words_of(steps)) + 1)) ** 0.5)
    return weigh((item.title, 1), (item.own_id or "", 0.8), (item.description, 0.7), (steps, weight))


def _case_words(case: Case) -> Weights:
    return weigh(
        (case.name, 1),
        (" ".join(case.path[:-1]), 1),
        (_subject(case.file), 1),
        (case.section[:300], 0.6),
        (case.about[:300], 0.5),
        (case.file.header[:200], 0.3),
    )
