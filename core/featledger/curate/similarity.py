"""Likeness of wording: texts as weighted words, where a rare word says more than a common one."""

import math
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import lru_cache
from typing import Generic, TypeVar

Weights = dict[str, float]
Key = TypeVar("Key", bound=Hashable)

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Chinese and Japanese have no spaces, so each pair of neighbours counts as a word.
_WORD = re.compile(r"(?=([\u3040-\u9fff]{2}))|([^\W_\u3040-\u9fff]{2,})")
_ENDING = re.compile(
    r"(?<=...)(?:ations?|ions?|ates?|ated|ating|ments?|ings?|ies|ied|ers?|ors?|ed|es|(?<!s)s|e|y)$"
)
_FILLER = frozenset(
    """a about after all an and any are as at be before by can correct correctly def do does each for from
    has have if in into is it its must no not of on only or per py return returns self should so spec step
    test tests that the their then this to unit use used uses using verify via when which will with without
    works""".split()  # noqa: SIM905
)


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    return re.sub(r"(?<=..)([^ls])\1$", r"\1", _ENDING.sub("", word.replace("iz", "is")))


def words_of(text: str) -> set[str]:
    found = (pair or word for pair, word in _WORD.findall(_CAMEL.sub(" ", text).lower()))
    return {_stem(word) for word in found if word not in _FILLER}


def weigh(*parts: tuple[str, float]) -> Weights:
    """Each word at the weight of the heaviest part that has it."""
    return {word: weight for text, weight in sorted(parts, key=lambda p: p[1]) for word in words_of(text)}


class Rarity:
    def __init__(self, texts: Collection[Iterable[str]]) -> None:
        self._total = len(texts)
        self._counts = Counter(word for text in texts for word in text)

    def __call__(self, word: str) -> float:
        return math.log(1 + (self._total + 1) / (self._counts[word] + 1))

    def vector(self, weights: Weights) -> Weights:
        """The weights scaled to length one, so that the product of two vectors is their cosine."""
        scaled = {word: weight * self(word) for word, weight in weights.items()}
        length = math.hypot(*scaled.values())
        return {word: weight / length for word, weight in scaled.items()}


class Index(Generic[Key]):
    """Compares one vector with many, touching only those that share a word with it."""

    def __init__(self, vectors: Mapping[Key, Weights]) -> None:
        self.vectors = vectors
        self._holders: dict[str, list[tuple[Key, float]]] = {}
        for key, vector in vectors.items():
            for word, weight in vector.items():
                self._holders.setdefault(word, []).append((key, weight))

    def likeness(self, vector: Weights) -> dict[Key, float]:
        scores: dict[Key, float] = {}
        for word, weight in vector.items():
            for key, other in self._holders.get(word, ()):
                scores[key] = scores.get(key, 0) + weight * other
        return scores
