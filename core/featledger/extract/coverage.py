"""Gives each test to the feature that it is most about, by what it calls and what it is called."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from featledger.extract.behaviours import Behaviour
from featledger.extract.english import singular, split_words
from featledger.extract.features import Feature
from featledger.extract.finds import Page, Route
from featledger.extract.identity import shape_of
from featledger.extract.intents import CANONICAL
from featledger.extract.wording_stock import STOCK

_REQUEST = re.compile(r"""\b(get|post|put|patch|delete|goto|visit)[( ]\s*f?["'`]([^"'`\s?]*/[^"'`\s?]*)""")
_CALL = re.compile(r"\b(\w+)\(")
_REFUSAL = re.compile(
    r"\b(?:not|no|without|invalid|incorrect|wrong|fails?|errors?|cannot|throw|missing|exists)\b"
)
_IN_TESTS = {name: re.compile(stock.in_tests) for name, stock in STOCK.items()}
_MOST_RIVALS = 30  # a clue that fits more features says nothing
# A test also calls things to set the scene, so its name counts for more.
_CALLS, _NAMED, _LEAST = 1.0, 1.2, 1.0


def assign(tests: Iterable[Behaviour], features: Sequence[Feature]) -> list[Behaviour]:
    """Fills each feature's `tests`, and returns those that fit none."""
    index: dict[tuple[str, ...], list[Feature]] = defaultdict(list)
    for feature in features:
        for clue in set(_clues_to(feature)):
            index[clue].append(feature)
    left: list[Behaviour] = []
    fits: dict[Behaviour, float] = {}
    for test in tests:
        scores: dict[Feature, dict[str, float]] = defaultdict(dict)
        for clue, worth in _clues_in(test):
            if len(rivals := index.get(clue, ())) <= _MOST_RIVALS:
                for feature in rivals:
                    kind = "name" if clue[0] in ("does", "stock") else clue[0]
                    scores[feature][kind] = max(worth, scores[feature].get(kind, 0))
        totals = {feature: sum(parts.values()) for feature, parts in scores.items()}
        best = max(totals, key=totals.__getitem__, default=None)
        if best is None or totals[best] < _LEAST:
            left.append(test)
        else:
            fits[test] = totals[best] - bool(_REFUSAL.search(test.text))
            best.tests.append(test)
    for feature in features:
        feature.tests.sort(key=lambda test: -fits[test])
    return left


def _segments(path: str) -> list[str]:
    return [part for part in shape_of(path.replace("${", "{").replace("#{", "{")).split("/") if part]


def _clues_to(feature: Feature) -> Iterator[tuple[str, ...]]:
    verb, noun = feature.intent[:2]
    yield ("stock", verb) if verb in STOCK else ("does", verb, noun.rpartition(" ")[2])
    if verb == "command":
        yield ("does", verb, *noun.split()[-1:])
    for service in feature.services:
        yield ("call", service.name.rpartition(".")[2])
    for entrance in feature.entrances:
        if isinstance(entrance, Route | Page):
            method, parts = (
                entrance.method if isinstance(entrance, Route) else "PAGE",
                _segments(entrance.path),
            )
            # A test often holds the prefix in a constant.
            for start in range(len(parts)):
                if parts[start] != "{}":
                    yield ("request", method, *parts[start:])
                if not re.fullmatch(r"api|v\d+", parts[start]):
                    break
        elif entrance.handler:
            yield ("call", entrance.handler)


def _clues_in(test: Behaviour) -> Iterator[tuple[tuple[str, ...], float]]:
    groups, body = (test.case.path[:-1], test.case.body) if test.case else ((), "")
    words = split_words(test.text)
    words = re.sub(r"\b(?:users? me|(?:current|own) user)\b", "account", " ".join(words)).split()
    around = split_words(" ".join([*groups, test.file.rpartition("/")[2].partition(".")[0]]))
    for name, pattern in _IN_TESTS.items():
        if pattern.search(" ".join(words)):
            yield ("stock", name), _NAMED
        elif pattern.search(" ".join(around)):
            yield ("stock", name), _LEAST
    for place, word in enumerate(words[:12]):
        verb = CANONICAL.get(word) or CANONICAL.get(word.removesuffix("s")) or word.removesuffix("s")
        for noun in words[place + 1 : place + 4]:
            is_list = verb == "view" and singular(noun) != noun
            yield ("does", "list" if is_list else verb, singular(noun)), _NAMED
        for noun in around:
            yield ("does", verb, singular(noun)), _LEAST if place < 2 else _LEAST / 2
    for quoted in re.findall(r"""invoke\([^\[)]*\[([^\]]*)""", body):
        for word in re.findall(r"[\w-]+", quoted)[:2]:
            yield ("does", "command", word), _NAMED
    for group in groups:
        yield ("call", group), _CALLS + _NAMED
    for name in set(_CALL.findall(body)):
        # Alone, it counts only where the test is named after it too.
        yield ("call", name), _CALLS if set(split_words(name)) <= {*words, *around} else _CALLS / 4
    requests = _REQUEST.findall(body)
    for method, path in requests:
        parts = ["{}" if part.isdigit() else part for part in _segments(re.sub(r"^\w+://[^/]*", "", path))]
        parts = parts[1:] if parts[:1] == ["{}"] else parts
        is_page = method in ("goto", "visit")
        # To open a page is to start most anything.
        worth = _CALLS / 2 if is_page else _CALLS + _NAMED * (len(requests) == 1)
        for kind in ("PAGE",) if is_page else (method.upper(), "ANY"):
            yield ("request", kind, *parts), worth
