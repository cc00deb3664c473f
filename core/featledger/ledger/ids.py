"""The id of a new item, in the style of those before it."""

import re
import uuid
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import Any

from featledger.ledger.editor import Editor
from featledger.ledger.jsontext import JsonPath
from featledger.ledger.reader import Ledger
from featledger.ledger.vocabulary import fold

_NUMBERED = re.compile(r"(.*?)(\d{1,15})")
_NUMBERED_SLUG = re.compile(r"([A-Za-z]*[-_]?)(\d{1,15})[-_][A-Za-z]{2}.*")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_COUNTER = re.compile(r"(next|last|max)(?:feature|story|task|item)?id")
_FILLERS = {"a", "an", "the", "can", "user", "users", "as", "i", "to", "and", "of", "is", "it", "in"}
_SLUG_WORDS = 4


def new_id(ledger: Ledger, kin: Sequence[str], text: str, retired: Collection[str]) -> str:
    """An unused id in the style of `kin`, the ids of the items that it joins, its neighbour's last."""
    own = [item.own_id for item in ledger.items if item.own_id]
    # An id that something still depends on was some item's once.
    named = [name for item in ledger.items for name in item.dependencies]
    taken = {name.casefold() for name in (*own, *named, *retired)}
    return next(name for name in _candidates(ledger, own, kin, text) if name.casefold() not in taken)


def _candidates(ledger: Ledger, own: list[str], kin: Sequence[str], text: str) -> Iterator[str]:
    if _UUID.fullmatch(kin[-1]):
        yield str(uuid.uuid4())
    for pattern in (_NUMBERED, _NUMBERED_SLUG):
        found = [match for name in kin if (match := pattern.fullmatch(name))]
        # A number that several ids share, as in p2-login, is a label and not a count.
        if 2 * len({match.group(1, 2) for match in found}) <= len(set(kin)):
            continue
        series, size = Counter(match[1] for match in found).most_common(1)[0]
        series = series if 2 * size > len(found) else found[-1][1]
        digits = [match[2] for name in own if (match := pattern.fullmatch(name)) and match[1] == series]
        width = min(map(len, digits or [found[-1][2]]))
        first = max([1, *(int(number) + 1 for number in digits), *_promised(ledger, series)])
        tail = (
            ""
            if pattern is _NUMBERED
            else found[-1][0][found[-1].end(2)] + slug(text, [found[-1][0].lower()])
        )
        yield from (f"{series}{number:0{width}}{tail}" for number in count(first))
    name = slug(text, kin)
    yield name
    yield from (f"{name}{_separator(kin)}{number}" for number in count(2))


def slug(text: str, like: Sequence[str]) -> str:
    words = re.findall(r"[^\W_]+", text.lower())
    words = [word[:20] for word in words if word not in _FILLERS][:_SLUG_WORDS] or ["item"]
    name = _separator(like).join(words)
    return name.upper() if like[-1].isupper() else name


def _separator(like: Sequence[str]) -> str:
    return max("-_.", key="".join(like).count)


def _counters(value: Any, path: JsonPath = ()) -> Iterator[tuple[JsonPath, Any, re.Match[str], int]]:
    """Header fields such as `next_id`, each with how far it runs ahead of the last id."""
    for key, held in value.items() if isinstance(value, dict) and len(path) < 2 else ():
        name = _COUNTER.fullmatch(fold(key))
        if name and type(held) in (int, str) and (number := _NUMBERED.fullmatch(str(held))):
            yield (*path, key), held, number, int(name[1] == "next")
        elif fold(key) in ("meta", "metadata", "project", "summary"):
            yield from _counters(held, (*path, key))


def _promised(ledger: Ledger, series: str) -> list[int]:
    counters = _counters(ledger.document.value)
    return [int(number[2]) + 1 - ahead for _, _, number, ahead in counters if number[1] in ("", series)]


def advance_counters(editor: Editor, used: str) -> None:
    if not (new := _NUMBERED.fullmatch(used) or _NUMBERED_SLUG.fullmatch(used)):
        return
    for path, held, number, ahead in _counters(editor.value):
        if number[1] in ("", new[1]) and (reached := int(new[2]) + ahead) > int(number[2]):
            editor.set(path, reached if type(held) is int else f"{number[1]}{reached:0{len(number[2])}}")


def next_free_id(id: str, taken: Collection[str]) -> str:
    """The first id after this one, in its style, that is not taken."""
    stem = id.rstrip("0123456789")
    digits = id[len(stem) :]
    ids = (f"{stem}{n:0{len(digits)}}" if digits else f"{id}-{n}" for n in count(int(digits or 1) + 1))
    return next(each for each in ids if each not in taken)
