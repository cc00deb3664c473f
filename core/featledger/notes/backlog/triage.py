"""What triage suggests: entries that say the same, and the first wording of an item made from entries."""

import re
from collections import Counter
from collections.abc import Sequence

from featledger.model.notes import Backlog, BacklogEntry
from featledger.model.wording import Wording
from featledger.notes.remarks import ANSWER
from featledger.notes.wording import without_ask

_ALIKE = 0.7  # the share of two entries' words that both have
_MOST_COMPARED = 50
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_DEPENDS = re.compile(r"[`(;,] ?(?:depends on|blocked by|after) .*")  # quotes another entry
_NUMBERING = re.compile(r"^\d{1,3}[.)] +(?=\S)")
_PRIORITY_TAG = re.compile(r"^(?:[\[(]P\d[\])]:?|P\d(?::| [-–—])) +| [\[(]P\d[\])]$")
_FILLER = frozenset(["a", "an", "the", "is", "are", "in", "on", "of", "to", "for", "and", "it", "has"])


def likely_duplicates(backlog: Backlog) -> list[tuple[BacklogEntry, ...]]:
    """Groups of similar open entries, in file order. Entries that name different files or numbers differ."""
    worded = [(entry, words) for entry in backlog.entries if not entry.done and (words := _words(entry))]
    counts = Counter(word for _, words in worded for word in words)
    groups: list[list[BacklogEntry]] = []
    firsts: dict[str, list[tuple[frozenset[str], list[BacklogEntry]]]] = {}
    for entry, words in worded:
        # Two sets this alike share one of their rarest words, which spares comparing all pairs.
        rarest = sorted(words, key=lambda word: (counts[word], word))[: int(len(words) * (1 - _ALIKE)) + 1]
        near = (first for word in rarest for first in firsts.get(word, [])[-_MOST_COMPARED:])
        group = next((g for theirs, g in near if _alike(words, theirs) and _same_file(entry, g)), None)
        if group is None:
            groups.append(group := [])
            for word in rarest:
                firsts.setdefault(word, []).append((words, group))
        group.append(entry)
    return [tuple(group) for group in groups if len(group) > 1]


def _words(entry: BacklogEntry) -> frozenset[str]:
    text = _DEPENDS.sub("", without_ask(entry.text).replace(entry.path or "\0", " ").lower())
    return frozenset(word.removesuffix("s") or word for word in _WORD.findall(text) if word not in _FILLER)


def _alike(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    if len(ours & theirs) < _ALIKE * len(ours | theirs):
        return False
    return not all(any(map(str.isdigit, "".join(own))) for own in (ours - theirs, theirs - ours))


def _same_file(entry: BacklogEntry, group: list[BacklogEntry]) -> bool:
    return entry.path is None or group[0].path in (None, entry.path)


def draft_wording(entries: Sequence[BacklogEntry]) -> Wording:
    """Drafts an item from the entries' own words, answers and criteria, for a person to improve."""
    steps = (step for entry in entries for step in entry.criteria or entry.details)
    return Wording(description="; ".join(dict.fromkeys(map(_described, entries))), steps=tuple(steps))


def _described(entry: BacklogEntry) -> str:
    _, answered, answer = entry.remark.rpartition(ANSWER)
    text = _NUMBERING.sub("", without_ask(entry.text))
    if entry.priority is not None:  # the item has a field for it
        text = _PRIORITY_TAG.sub("", text) or text
    return text + (f" (answer:{answer})" if answered else "")
