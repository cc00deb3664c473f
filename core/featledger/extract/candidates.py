"""From raw finds to candidates, ranked as the project's owner would list them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from featledger.curate.lint import wording_faults
from featledger.curate.suite import Suite, run_together
from featledger.extract.behaviours import Behaviour
from featledger.extract.candidate import Candidate, Place
from featledger.extract.coverage import assign
from featledger.extract.english import singular, split_words
from featledger.extract.features import Feature, features_of
from featledger.extract.finds import Find, Model, Page
from featledger.extract.identity import key_of
from featledger.extract.wording import draft
from featledger.extract.wording_stock import STOCK
from featledger.ledger.commands import is_command
from featledger.model.wording import Wording

_WORTH = {"create": 0.85, "list": 0.7, "update": 0.7, "delete": 0.65, "view": 0.6, "open": 0.4, "use": 0.3}
_OTHER_VERBS = 0.7  # such as "follow" or "invite": what is particular to this product
_ONLY_A_TEST = 0.05
_MOST_TESTS_RUN = 6


def candidates_of(finds: Sequence[Find], suite: Suite) -> list[Candidate]:
    features = features_of(finds)
    left = assign((find for find in finds if isinstance(find, Behaviour)), features)
    tables = {singular(" ".join(split_words(find.name))) for find in finds if isinstance(find, Model)}
    per_noun = Counter(feature.intent.noun for feature in features)
    found = [_of_feature(feature, _score(feature, tables, per_noun), suite) for feature in features]
    found += [_of_test(test, suite) for test in left if len(test.text.split()) > 2]
    return sorted(found, key=lambda candidate: -candidate.score)


def _score(feature: Feature, tables: set[str], per_noun: Counter[str]) -> float:
    verb, noun = feature.intent[:2]
    if verb in STOCK:
        score = STOCK[verb].worth
    else:
        # What the app stores, and does many things with, is what it is about.
        score = _WORTH.get(verb, _OTHER_VERBS) + 0.05 * min(math.log2(per_noun[noun]), 3)
        score += 0.1 * (noun in tables or noun == "account") - 0.15 * verb.startswith("un")
        score -= 0.1 * (feature.category == "admin") + 0.6 * (
            verb == "test" or feature.category == "technical"
        )
    has_page = any(isinstance(entrance, Page) for entrance in feature.entrances)
    score += 0.05 * has_page + 0.1 * bool(feature.tests) - 0.15 * (feature.category == "functional")
    return round(score if feature.entrances else score / 2, 2)


def _of_feature(feature: Feature, score: float, suite: Suite) -> Candidate:
    description, steps = draft(feature.intent, feature.category)
    # A route that only wraps a service gives way to it.
    parts: list[Find] = [*feature.services, *feature.entrances]
    if len(feature.services) > 1:
        parts = [*feature.entrances, *feature.services]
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
        groups = test.case.path[:-1] if test.case else ()
        text = f"{' '.join(split_words(groups[-1])) if groups else 'it'} {text}"
    description = text[0].upper() + text[1:]
    is_about_code = any(wording_faults(Wording(description=description)))
    return Candidate(
        description=description,
        category="technical" if is_about_code else "functional",
        steps=(),
        command=_command([test], suite),
        sources=_places([test]),
        tested=True,
        score=_ONLY_A_TEST * (1 if is_about_code else 2),
        keys=(key_of(test),),
    )


def _command(tests: Sequence[Behaviour], suite: Suite) -> str | None:
    cases = [test.case for test in tests if test.case]
    chosen = [case for case in cases if run_together(case.file, cases[0].file)][:_MOST_TESTS_RUN]
    command = suite.command(chosen) if chosen else ""
    return command if command and is_command(command) else None


def _places(finds: Iterable[Find]) -> tuple[Place, ...]:
    return tuple(dict.fromkeys(Place(find.file, find.line) for find in finds))
