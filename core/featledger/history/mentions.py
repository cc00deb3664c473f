"""Which items a commit's subject names."""

import re
from collections.abc import Sequence

from featledger.model.items import Item

_NOUN = r"(?:feature|feat|item|task|story)s?"
_NUMBERS = re.compile(
    rf"(?:\b{_NOUN}[ (-]*#?|(?<![\w&])#|\bf-?)(\d+(?:(?:, ?| and | ?[&+] ?)#?\d+)*)\b(?!\.\d)"
)
# A host numbers its pull requests and issues too.
_NOT_ITEMS = re.compile(r"\(#\d+\)\s*$|\b(?:pull request|pr|issue|closes|fixes|resolves) #\d+")
_RANGE = re.compile(
    r"(?<![\w-])(?:([a-z]+-?|#)(\d{1,4})(?:-|–|\.\.| to )\1(\d{1,4})|(?<=s )(\d{1,4})[-–](\d{1,4}))\b"
)
_WORD = re.compile(r"\d+[^\W\d_](?![^\W\d_])|\d+|[^\W\d_]+")
_CHUNK = re.compile(r"[^\W_]+(?:[-_.][^\W_]+)*")


class Mentions:
    """Finds `F3`, `f-03`, `#3`, `feature 3` and `login-form`; an id that is a plain word only as a label."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._by_id: dict[tuple[str, ...], int] = {}
        by_number: dict[str, list[int]] = {}
        for item in items:
            key = _key(item.own_id or "")
            self._by_id.setdefault(key, item.position)
            if key and key[-1].isdecimal() and key[:-1] in ((), ("f",), ("feat",), ("feature",)):
                by_number.setdefault(key[-1], []).append(item.position)
        self._by_number = {number: found[0] for number, found in by_number.items() if len(found) == 1}

    def __call__(self, subject: str) -> list[int]:
        """The positions of the items, in the order in which they are named."""
        text = _RANGE.sub(_spelled_out, _NOT_ITEMS.sub("", subject.lower()))
        found = []
        for match in _NUMBERS.finditer(text):
            found += [(match.start(), self._by_number.get(each)) for each in _key(match[1])]
        for match in _CHUNK.finditer(text):
            key = _key(match[0])
            is_label = re.match(r"[:)\]]", text[match.end() :]) and ":" not in text[: match.start()]
            if len(key) > 1 or is_label:
                found.append((match.start(), self._longest(match[0])))
        found.sort(key=lambda pair: pair[0])
        return list(dict.fromkeys(position for _, position in found if position))

    def _longest(self, chunk: str) -> int | None:
        """The item of `f3` or of a branch's `f3-cart`, but not that of `f3.1`."""
        while (key := _key(chunk)) not in self._by_id:
            chunk, _, rest = chunk.rpartition("-")
            if not rest.isalpha() or not re.search(r"[a-z].*\d", chunk):
                return None
        return self._by_id[key]


def _spelled_out(match: re.Match[str]) -> str:
    """Each id of a range, such as `f1-f8` or the numbers of `features 1-8`."""
    first, last = int(match[2] or match[4]), int(match[3] or match[5])
    return ", ".join(f"{match[1] or ''}{number}" for number in range(first, last + 1)) or match[0]


def _key(text: str) -> tuple[str, ...]:
    return tuple(word.lstrip("0") or "0" for word in _WORD.findall(text.lower()))
