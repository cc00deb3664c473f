"""Likeness of wording: texts as weighted words, where a rare word says more than a common one."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import Generic, TypeVar

Weights = dict[str, float]
Key = TypeVar("Key", bound=Hashable)

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean do not set each word apart.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u9fff\uac00-\ud7af"
# Vowel signs and accents, which `\w` leaves out. The Indic full stops are not among them.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_RUN = re.compile(rf"[\w{_MARKS}{_UNSPACED}]+")
_WORD = re.compile(rf"([{_UNSPACED}]+)|([^_ {_UNSPACED}]{{2,}})")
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


@lru_cache(maxsize=65_536)
def _split(run: str) -> tuple[str, ...]:
    words: list[str] = []
    for unspaced, word in _WORD.findall(_CAMEL.sub(" ", run).casefold()):
        if unspaced:  # each pair of neighbours counts as a word
            words += (unspaced[start : start + 2] for start in range(max(1, len(unspaced) - 1)))
        elif word not in _FILLER:
            words.append(_stem(word))
    return tuple(words)


def count_words(text: str) -> Counter[str]:
    """The words of a text in any language, with identifiers split and English endings cut off."""
    return Counter(chain.from_iterable(map(_split, _RUN.findall(unicodedata.normalize("NFKC", text)))))


def words_of(text: str) -> set[str]:
    return set(count_words(text))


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
