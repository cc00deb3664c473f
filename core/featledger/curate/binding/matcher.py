"""Ranks the test files for each item by BM25, and gives each of their tests to the item that it fits best."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from heapq import nlargest
from typing import NamedTuple

from featledger.curate.binding.authors import Authors
from featledger.curate.binding.hints import Hints, text_of
from featledger.curate.similarity import Index, bm25
from featledger.model.items import Item, State, is_about_tests
from featledger.model.words import count_words, words_of
from featledger.testsuites.cases import Case, File

_MOST_FILES = 5
# Half as much again, for what the item names or its own commits changed.
_POINTED_AT = 1.5
# A title says what an item or a test is about; the rest also tells of set-up and of neighbours.
_TITLE_REPEATS = 3
# One fit is plainly better than another at this many times its size.
_PLAINLY = 1.25

Fits = dict[int, float]  # by the positions of items


class Match(NamedTuple):
    cases: list[Case]  # all in one file
    fit: float  # of the file, where the item's best file has 1
    rival: int | None  # the position of the item that these tests went to, if this one got none of the file


class _Share(NamedTuple):
    fits: Fits
    owner: int | None


class Matcher:
    def __init__(
        self, texts: Mapping[File, str], items: Sequence[Item], hints: Hints, authors: Authors
    ) -> None:
        self._hints, self._authors = hints, authors
        self._files = Index(bm25({file: count_words(f"{file.name}\n{texts[file]}") for file in texts}))
        self._items = bm25({item.position: _item_words(item) for item in items})
        self._titles = bm25({item.position: count_words(item.title) for item in items})
        self._ranked = {item.position: self._rank(item) for item in items}
        # An item that asks for tests shares them with what they test, and one not begun has none yet.
        rivals = [item for item in items if not is_about_tests(item) and item.state is not State.NOT_STARTED]
        self._rivals = {item.position for item in rivals}
        self._claimants: dict[File, Fits] = {}
        for position, files in self._ranked.items():
            for file, fit in files.items():
                self._claimants.setdefault(file, {})[position] = fit
        self._stated: dict[Case, set[int]] = {}
        for item in rivals:
            for case in (case for each in hints.statements(item) for case in each.cases):
                self._stated.setdefault(case, set()).add(item.position)
        self._shares = cache(self._share_out)

    def matches(self, item: Item) -> list[Match]:
        """The item's part of each of its likeliest files, best first."""
        found = (self._match(item, file, fit) for file, fit in self._ranked.get(item.position, {}).items())
        return [match for match in found if match.cases]

    def _rank(self, item: Item) -> dict[File, float]:
        scores = self._files.likeness(dict.fromkeys(self._items[item.position], 1.0))
        pointed_at = [*self._hints.named_files(item), *sorted(self._authors.files(item), key=_name)]
        for file in pointed_at:
            scores[file] = scores.get(file, 0) * _POINTED_AT
        best = nlargest(_MOST_FILES, scores, key=lambda file: (scores[file], file.name))
        return {file: scores[file] / (scores[best[0]] or 1) for file in [*best, *pointed_at]}

    def _match(self, item: Item, file: File, fit: float) -> Match:
        place, shares = item.position, self._shares(file)
        mine = {case: fits[place] for case, (fits, _) in shares.items() if place in fits}
        written = {case for case in mine if self._authors.of(case) == {place}}
        lost = {
            case: owner
            for case, (fits, owner) in shares.items()
            if owner is not None and place not in self._stated.get(case, ())
            if case in self._stated or fits[owner] > mine.get(case, 0)
        }
        is_alone = {*self._hints.namers(file), *self._authors.changers(file)} == {place}
        # Adding a few tests to an older file does not make the rest its own.
        if not lost and (2 * len(written or mine) > len(file.cases) or (is_alone and not written)):
            return Match(file.cases, fit, None)
        best = max(mine.values(), default=0)
        near = [case for case in mine if 2 * mine[case] >= best or case in written]
        if won := [case for case in near if case not in lost]:
            return Match(won, fit, None)
        # The controls decide a close call, where this is the item's best file and not its rival's.
        if close := [
            case
            for case in near
            if case not in self._stated and fit == 1 > self._claimants[file].get(lost[case], 0)
            if _PLAINLY * mine[case] > shares[case].fits[lost[case]]
        ]:
            return Match(close, fit, None)
        rival = lost[max(near, key=mine.__getitem__)] if near else None
        return Match([case for case in near if lost[case] == rival], fit, rival)

    def _share_out(self, file: File) -> dict[Case, _Share]:
        shares = {}
        for case, fits in self._in_groups(self._by_wording(file)).items():
            authors = self._authors.of(case)
            # A lone author needs no word in common, as where the ledger is in another language.
            for place in authors if len(authors) == 1 else authors & fits.keys():
                fits[place] = fits.get(place, 0) * _POINTED_AT
            shares[case] = _Share(fits, _best(self._stated.get(case) or fits.keys() & self._rivals, fits))
        return shares

    def _by_wording(self, file: File) -> dict[Case, Fits]:
        """How well each test fits the items that have this file among their likeliest."""
        claimants = self._claimants[file]
        texts = Index({place: self._items[place] for place in claimants})
        titles = Index({place: self._titles[place] for place in claimants})
        found = {}
        # Weighed within the file, the set-up that all its tests share counts for little.
        for case, words in bm25({case: _case_words(case) for case in file.cases}).items():
            by_title = titles.likeness(dict.fromkeys(words_of(" ".join(case.path)), _TITLE_REPEATS))
            found[case] = {
                place: (fit + by_title.get(place, 0)) * claimants[place]
                for place, fit in texts.likeness(words).items()
            }
        return found

    def _in_groups(self, alone: dict[Case, Fits]) -> dict[Case, Fits]:
        """Adds what a test's class, describe block or heading fits, since that is mostly about one thing."""
        groups: dict[tuple[str, ...], list[Case]] = {}
        for case in alone:
            groups.setdefault((*case.path[:-1], case.section), []).append(case)
        found = dict(alone)
        for cases in (cases for name, cases in groups.items() if any(name)):
            usual: Fits = {}
            for case in cases:
                for place, fit in alone[case].items():
                    usual[place] = usual.get(place, 0) + fit / len(cases)
            leader = _best(usual.keys() & self._rivals, usual)
            for case in cases:
                found[case] = {place: fit + alone[case].get(place, 0) for place, fit in usual.items()}
                if leader is not None and len(cases) > 1:
                    found[case][leader] *= _PLAINLY
        return found


def _name(file: File) -> str:
    return file.name


def _best(places: set[int], fits: Fits) -> int | None:
    return max(sorted(places), key=lambda place: fits.get(place, 0), default=None)


def _item_words(item: Item) -> Counter[str]:
    return count_words("\n".join([text_of(item), *[item.title] * (_TITLE_REPEATS - 1)]))


def _case_words(case: Case) -> Counter[str]:
    return count_words(
        "\n".join([*case.path * _TITLE_REPEATS, case.section[:300], case.about[:300], case.body])
    )
