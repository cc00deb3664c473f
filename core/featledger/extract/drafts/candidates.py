"""From raw finds to candidates, ranked as the project's owner would list them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, islice

from featledger.curate.lint.linter import wording_faults
from featledger.extract.candidate import Candidate, SourceLine, merge
from featledger.extract.drafts.coverage import assign
from featledger.extract.drafts.features import Feature, features_of, stored_nouns
from featledger.extract.drafts.stock import STOCK
from featledger.extract.drafts.wording import DAILY, draft
from featledger.extract.english import singular, split_words
from featledger.extract.finds import Find, Page, Route
from featledger.extract.identity import key_of
from featledger.extract.passes.behaviours import Behaviour
from featledger.extract.urls import shape_of
from featledger.model.wording import Wording
from featledger.shell.prose import is_command
from featledger.testsuites.suite import Suite, run_together

_WORTH = {"create": 0.85, "list": 0.7, "update": 0.7, "delete": 0.65, "view": 0.6, "open": 0.4, "use": 0.3}
_OTHER_VERBS = 0.7  # such as "follow" or "invite": what is particular to this product
_ONLY_A_TEST = 0.05
_MOST_PER_FILE = 3  # of the tests that fit no feature
_MOST_TESTS_RUN = 6
_REPEAT, _MOST_REPEATS = 0.035, 8
_SAME_AREA = 0.88


def candidates_of(finds: Sequence[Find], suite: Suite) -> list[Candidate]:
    features = features_of(finds)
    left = assign((find for find in finds if isinstance(find, Behaviour)), features)
    tables = stored_nouns(finds)
    # What the app stores, and has many ways into, is what it is about.
    mentions = Counter(noun for feature in features for noun in _nouns_of(feature))
    most = max((mentions[feature.intent.noun] for feature in features if feature.intent.noun), default=1)
    scores = {each: _score(each, tables, mentions[each.intent.noun] / most) for each in features}
    found, seen, areas = [], Counter[str](), Counter[str]()
    for feature in sorted(features, key=lambda feature: -scores[feature]):
        # Nobody opens a list with ten things that can be created, or with ten things done to an article.
        verb, area = feature.intent.verb, _area_of(feature)
        fading = (1 - _REPEAT * min(seen[verb], _MOST_REPEATS)) * _SAME_AREA ** min(
            areas[area], _MOST_REPEATS
        )
        seen[verb] += 1
        areas[area] += 1
        found.append(_of_feature(feature, round(max(scores[feature] * fading, 2 * _ONLY_A_TEST), 2), suite))
    for _, tests in groupby(left, key=lambda test: test.file):
        drafts = (_of_test(test, suite) for test in tests if len(test.text.split()) > 2)
        # "It should return a message" says nothing without its subject.
        clear = (each for each in drafts if not each.description.startswith("It should "))
        sound = (each for each in clear if not any(wording_faults(each.wording())))
        found += islice(sound, _MOST_PER_FILE)
    twins: dict[str, list[Candidate]] = {}
    for each in sorted(found, key=lambda candidate: -candidate.score):
        twins.setdefault(each.description, []).append(each)
    return [replace(merge(alike), steps=alike[0].steps) for alike in twins.values()]


def _area_of(feature: Feature) -> str:
    """The part of the app that a feature belongs to. Each command and stock feature stands for itself."""
    verb, noun, parent, _ = feature.intent
    return f"{verb} {noun}" if verb in STOCK or verb == "command" else (parent or noun).partition(" ")[0]


def _nouns_of(feature: Feature) -> set[str]:
    paths = " ".join(shape_of(each.path) for each in feature.entrances if isinstance(each, Route | Page))
    return {feature.intent.noun} | (set(map(singular, split_words(paths))) - {"api", "auth", "admin"})


def _score(feature: Feature, tables: set[str], weight: float) -> float:
    """Scores a feature for ranking. `weight` is how much of the app is about its noun, up to 1."""
    verb, noun = feature.intent[:2]
    if verb in STOCK:
        score = STOCK[verb].worth
    elif verb == "command":
        score = 0.5 + min(len(feature.tests), 20) / 100 - 0.35 * (feature.category == "technical")
    elif verb == "view" and noun in DAILY:
        score = _WORTH["create"]
    else:
        is_stored = noun.rpartition(" ")[2] in tables or noun in tables or noun == "account"
        # Every app has users, and few are about them.
        weight = 0.3 if noun in ("user", "account") else min(weight, 1) if noun else 0
        score = _WORTH.get(verb, _OTHER_VERBS) - 0.15 + 0.3 * math.sqrt(weight) + 0.15 * is_stored
        score -= 0.3 * verb.startswith("un") + 0.1 * (feature.category == "admin")
        score -= 0.6 * (verb == "test" or feature.category == "technical")
    has_page = any(isinstance(entrance, Page) for entrance in feature.entrances)
    score += 0.05 * has_page + 0.1 * bool(feature.tests) - 0.15 * (feature.category == "functional")
    return max(score if feature.entrances else score / 2, 2 * _ONLY_A_TEST)


def _of_feature(feature: Feature, score: float, suite: Suite) -> Candidate:
    doc = feature.entrances[0].doc if feature.entrances else ""
    description, steps = draft(feature.intent, feature.category, doc)
    # A route that only wraps a service gives way to it.
    parts: list[Find] = [*feature.entrances, *feature.services]
    if feature.is_wrapper:
        parts = [*feature.services, *feature.entrances]
    return Candidate(
        description=description,
        category=feature.category,
        steps=steps,
        command=_command(feature.tests, suite),
        sources=_places([*parts, *feature.tests]),
        tested=bool(feature.tests),
        score=score,
        # A service may serve two features, and keeping one must not hide the other.
        keys=tuple(dict.fromkeys(map(key_of, feature.entrances or feature.services))),
    )


def _of_test(test: Behaviour, suite: Suite) -> Candidate:
    text = test.text
    if text.startswith("should "):
        groups = [group for group in test.case.path[:-1] if "/" not in group] if test.case else []
        text = f"{' '.join(split_words(groups[-1])) if groups else 'it'} {text}".strip()
    description = text[0].upper() + text[1:]
    is_about_code = any(wording_faults(Wording(description=description)))
    return Candidate(
        description=description,
        category="technical" if is_about_code else "functional",
        steps=(),
        command=_command([test], suite),
        sources=_places([test]),
        tested=True,
        score=_ONLY_A_TEST,
        keys=(key_of(test),),
    )


def _command(tests: Sequence[Behaviour], suite: Suite) -> str | None:
    cases = [test.case for test in tests if test.case]
    chosen = [case for case in cases if run_together(case.file, cases[0].file)][:_MOST_TESTS_RUN]
    command = suite.command(chosen) if chosen else ""
    return command if command and is_command(command) else None


def _places(finds: Iterable[Find]) -> tuple[SourceLine, ...]:
    return tuple(dict.fromkeys(SourceLine(find.file, find.line) for find in finds))
