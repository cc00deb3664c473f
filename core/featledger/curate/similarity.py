"""Likeness of wording: texts as weighted words, where a rare word says more than a common one."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import chain
from typing import Generic, TypeVar

Weights = dict[str, float]
Key = TypeVar("Key", bound=Hashable)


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


def bm25(texts: Mapping[Key, Counter[str]]) -> dict[Key, Weights]:
    """What each word of a query adds to each text's Okapi BM25 score, with the usual constants."""
    k1, b = 1.2, 0.75
    holders = Counter(chain.from_iterable(texts.values()))
    rarity = {word: math.log(1 + (len(texts) - n + 0.5) / (n + 0.5)) for word, n in holders.items()}
    usual = sum(words.total() for words in texts.values()) / len(texts) if holders else 1
    vectors = {}
    for key, words in texts.items():
        damping = k1 * (1 - b + b * words.total() / usual)
        vectors[key] = {word: rarity[word] * n * (k1 + 1) / (n + damping) for word, n in words.items()}
    return vectors
