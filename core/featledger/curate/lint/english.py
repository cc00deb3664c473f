"""Just enough English for the wording rules: word lists, and whether a text is in this language at all."""

import re
import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
READ_CHARACTERS = 600  # of one text; what is wrong with it shows by then


def plain(name: str) -> frozenset[str]:
    """The list of this name in words.toml."""
    return frozenset(_LISTS[name].split())


def add_s(word: str) -> str:
    """A noun's plural, or a verb's third person."""
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if re.search(r"(?:s|x|ch|sh|\b(?:go|(?:un|re)?do))$", word) else f"{word}s"


def with_s(name: str) -> frozenset[str]:
    return plain(name) | set(map(add_s, plain(name)))


def inflected(name: str) -> frozenset[str]:
    stems = {stem for word in plain(name) for stem in (word.removesuffix("e"), word + word[-1])}
    return with_s(name) | {stem + ending for stem in stems for ending in ("ed", "ing")}


GRAMMAR = plain("grammar")
ROUTE = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE) +/\S*|(?<!\S)/api/\S*")
FILE = re.compile(
    r"(?<![\w./@-])(?!(?i:next|node|vue|three|chart|d3|express|react|nuxt)\.js\b)[\w./@\[\]-]+"
    r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|cpp|php|sh|s?css|sql|vue|svelte|toml|ya?ml)\b"
)
# A call, snake_case, or a capitalised name with an ending that programmers use.
IDENTIFIER = re.compile(
    r"\b\w+\(\)|\b[a-z]+(?:_[a-z0-9]+)+\b|\buse[A-Z]\w+|\b(?:[A-Z][a-z]+){3,}\b|\b[A-Z][A-Za-z]*[a-z]"
    r"(?:Service|Manager|Provider|Context|Controller|Store|Client|Handler|Repository|Model|Engine|View|State)\b"
    r"|(?<= )[A-Z][a-z]\w+ (?:model|entity)\b"
)
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'(?!\w)|“[^”]*”")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_NOT_PROSE = re.compile(r"(?<!\S)\S*(?:\w[._]\w|://)\S*|(?<!\S)[/-]\S+")
_FOREIGN = plain("foreign")
# Programmers of every language borrow these, so they show nothing.
_BORROWED = with_s("code") | {"get", "post", "put", "patch", "delete", "login", "logout", "app", "ui", "test"}
_ENGLISH = (
    plain("english").union(*map(inflected, ("building", "acting", "expecting", "outcomes", "vague")))
    | with_s("umbrellas")
) - _BORROWED
_NEUTRAL = _BORROWED | GRAMMAR


def unquoted(text: str) -> str:
    return _QUOTED.sub("…", text)


def words(text: str) -> list[str]:
    """The prose in lower case, without quotations, paths, flags and dotted names."""
    return _WORD.findall(_NOT_PROSE.sub(" ", unquoted(text)).lower())


def is_foreign(prose: list[str]) -> bool:
    signs = sum(word in _FOREIGN or not word.isascii() for word in prose)
    return signs > 0 and 4 * signs >= sum(word in _ENGLISH for word in prose)


def is_english(prose: list[str]) -> bool:
    """Whether the prose is clearly English."""
    own = [word for word in prose if word in _ENGLISH or word not in _NEUTRAL]
    return not is_foreign(prose) and 6 * sum(word in _ENGLISH for word in own) >= len(own)
