"""The words of a text, in a form in which prose and code can be compared."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import chain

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
