"""Gives each test to the feature that it is most about, by what it calls and what it is called."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from featledger.extract.drafts.features import Feature
from featledger.extract.drafts.intents import CANONICAL
from featledger.extract.drafts.stock import STOCK
from featledger.extract.english import singular, split_words
from featledger.extract.finds import Page, Route
from featledger.extract.passes.behaviours import Behaviour
from featledger.extract.urls import segments_of, shape_of

_REQUEST = re.compile(r"""\b(get|post|put|patch|delete|goto|visit)[( ]\s*f?["'`]([^"'`\s?]*/[^"'`\s?]*)""")
_TITLED = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE) (/\S*)")
_CALL = re.compile(r"\b(\w+)\(")
_REFUSAL = re.compile(
    r"\b(?:not|no|without|invalid|incorrect|wrong|fails?|errors?|cannot|throw|missing|exists)\b"
)
_IN_TESTS = {name: re.compile(stock.in_tests) for name, stock in STOCK.items()}
_PADDING = frozenset(split_words("test tests case spec it should can a an the their existing successfully"))
_MOST_RIVALS = 30  # a clue that fits more features says nothing
# A test also calls things to set the scene, so its name counts for more.
_CALLS, _NAMED, _LEAST = 1.0, 1.2, 1.0

# What a test and a feature may share. The first word is its kind: stock, does, call or request.
_Clue = tuple[str, ...]


def assign(tests: Iterable[Behaviour], features: Sequence[Feature]) -> list[Behaviour]:
    """Fills each feature's `tests`, and returns those that fit none."""
    index: dict[_Clue, list[Feature]] = defaultdict(list)
    for feature in features:
        for clue in set(_clues_to(feature)):
            index[clue].append(feature)
    left: list[Behaviour] = []
    fits: dict[Behaviour, float] = {}
    for test in tests:
        totals = _fits(test, index)
        best = max(totals, key=totals.__getitem__, default=None)
        if best is None or totals[best] < _LEAST:
            left.append(test)
        else:
            fits[test] = totals[best]
            best.tests.append(test)
    for feature in features:
        # The command must not rest on a loose fit where there is a close one.
        least = min(max((fits[test] for test in feature.tests), default=0) - _CALLS, _CALLS + _NAMED)
        close = (test for test in feature.tests if fits[test] >= least)
        feature.tests = sorted(close, key=lambda t: (bool(_REFUSAL.search(t.text)), -fits[t], len(t.text)))
    return left


def _fits(test: Behaviour, index: dict[_Clue, list[Feature]]) -> dict[Feature, float]:
    """How well the test fits each feature. The best clue of each kind counts."""
    scores: dict[Feature, dict[str, float]] = defaultdict(dict)
    for clue, worth in _clues_in(test):
        kind, rivals = "name" if clue[0] in ("does", "stock") else clue[0], index.get(clue, [])
        for feature in rivals if len(rivals) <= _MOST_RIVALS else ():
            scores[feature][kind] = max(worth, scores[feature].get(kind, 0))
    return {feature: sum(parts.values()) for feature, parts in scores.items()}


def _segments(path: str) -> list[str]:
    return segments_of(shape_of(path.replace("${", "{").replace("#{", "{")))


def _clues_to(feature: Feature) -> Iterator[_Clue]:
    verb, noun = feature.intent[:2]
    yield ("stock", verb) if verb in STOCK else ("does", verb, noun)
    if verb == "command":
        yield ("does", verb, " ".join(split_words(noun)))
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


def _clues_in(test: Behaviour) -> Iterator[tuple[_Clue, float]]:
    groups, body = (test.case.path[:-1], test.case.body) if test.case else ((), "")
    words = split_words(test.text)
    words = re.sub(r"\b(?:users? me|(?:current|own) user)\b", "account", " ".join(words)).split()
    titles = [*groups, test.file.rpartition("/")[2].partition(".")[0]]
    around = split_words(" ".join(titles))
    for clue, worth in _by_name(words, titles):
        # test_users.py may be about the `users` command, but not where it makes requests.
        if clue[1] != "command" or not _REQUEST.search(body):
            yield clue, worth
    for quoted in re.findall(r"""invoke\([^\[)]*\[([^\]]*)""", body):
        for word in re.findall(r"[\w-]+", quoted)[:2]:
            yield ("does", "command", " ".join(split_words(word))), _NAMED
    for group in groups:
        yield ("call", group), _CALLS + _NAMED
    for name in set(_CALL.findall(body)):
        # Alone, it counts only where the test is named after it too.
        yield ("call", name), _CALLS if set(split_words(name)) <= {*words, *around} else _CALLS / 4
    yield from _by_request(" ".join([*groups, test.name]), body)


def _by_request(title: str, body: str) -> Iterator[tuple[_Clue, float]]:
    titled = [(method.lower(), path) for method, path in _TITLED.findall(title)]
    requests = titled[-1:] or _REQUEST.findall(body)
    for method, path in requests:
        parts = ["{}" if part.isdigit() else part for part in _segments(re.sub(r"^\w+://[^/]*", "", path))]
        parts = parts[1:] if parts[:1] == ["{}"] else parts
        is_page = method in ("goto", "visit")
        # To open a page is to start most anything.
        worth = _CALLS / 2 if is_page else _CALLS + _NAMED * (len(requests) == 1)
        for kind in ("PAGE",) if is_page else (method.upper(), "ANY"):
            yield ("request", kind, *parts), worth


def _by_name(words: list[str], around: list[str]) -> Iterator[tuple[_Clue, float]]:
    """The clues in a test's name. One out of place in `around`, its groups and file, needs other evidence."""
    titles = [
        [word for word in split_words(title) if word not in _PADDING and word != "view"] for title in around
    ]
    words = [word for word in words if word not in _PADDING]
    topic = {singular(word) for title in titles for word in title}
    for name, pattern in _IN_TESTS.items():
        opening = " ".join(words[:4])
        is_named, is_topic = pattern.search(opening), any(pattern.search(" ".join(each)) for each in titles)
        if is_named or is_topic:
            yield (
                ("stock", name),
                _NAMED * (pattern.match(opening) is not None or is_topic) + bool(is_named) / 4,
            )
    for clue in _phrases(words[:5]):
        yield clue, _NAMED + 0.1 if clue[2].rpartition(" ")[2] in topic or len(words) <= 3 else _LEAST / 2
    for title in titles:
        # As in test_add_check, and in BookmarkEditView.
        for clue in (*_phrases(title), *_phrases([*title[-1:], *title[:-1]])):
            yield clue, _NAMED
        yield ("does", "command", " ".join(title)), _NAMED
        if len(words) == 1:
            yield from ((clue, _NAMED) for clue in _phrases([*words, *title]))


def _phrases(words: list[str]) -> Iterator[_Clue]:
    """What the opening verb is done to: the next word, or the next two."""
    if words:
        stem = words[0].removesuffix("s")
        verb = CANONICAL.get(words[0]) or CANONICAL.get(stem) or stem
        for noun in dict.fromkeys((" ".join(words[1:2]), " ".join(words[1:3]))):
            if noun:
                yield "does", "list" if verb == "view" and singular(noun) != noun else verb, singular(noun)
