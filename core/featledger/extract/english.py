"""Names from code as English words."""

import re

from featledger.curate.lint.english import add_s

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_UNCOUNTED = frozenset(
    {"settings", "news", "status", "analytics", "stats", "series", "data", "media", "health", "access"}
    | {"activity", "history", "content", "info", "billing", "pricing", "security", "metrics", "feedback"}
    | {"feed", "dashboard", "cart", "inbox", "timeline", "summary", "overview", "config", "usage"}
)


def split_words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def singular(noun: str) -> str:
    if noun.rpartition(" ")[2] in _UNCOUNTED or noun.endswith(("ss", "us", "is")) or len(noun) < 4:
        return noun
    if noun.endswith("ies") and not noun.endswith(("movies", "cookies")):
        return f"{noun[:-3]}y"
    return noun[:-2] if noun.endswith(("sses", "xes", "ches", "shes", "tuses")) else noun.removesuffix("s")


def plural(noun: str) -> str:
    return noun if noun.rpartition(" ")[2] in _UNCOUNTED else add_s(singular(noun))


def one(noun: str) -> str:
    if noun.rpartition(" ")[2] in _UNCOUNTED:
        return f"the {noun}"
    return f"an {noun}" if re.match(r"[aeio]|u(?!s[ae]|ni|rl|ti)|html|xml", noun.lower()) else f"a {noun}"
