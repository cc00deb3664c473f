"""The words a ledger would itself use for a state."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from featledger.ledger import task_master
from featledger.ledger.reader import Ledger
from featledger.ledger.vocabulary import FIELDS, LEGENDS, fold, state_of
from featledger.model.items import State

# Words that go together. No two families share a word for unfinished or failing work, so a ledger whose
# only item is demoted still shows which word it had for passing.
_FAMILIES = (
    ("passing", "not_started", "in_progress", "failing"),
    ("done", "todo", "in_progress"),
    ("completed", "pending", "in_progress"),
    ("pass", "planned", "in_progress", "fail"),
    ("passed", "backlog", "in_progress", "failed"),
    ("complete", "not-started", "in-progress"),
)
_IN_EVERY_FAMILY = ("blocked", "deprecated")
# Where the words show no family, the list's name may.
_PASSING_WORD_OF_LIST = {"tasks": "done", "stories": "done", "userstories": "done"}
_BEYOND_ANY_LEGEND = (State.PASSING, State.DEPRECATED, State.NOT_STARTED)


def word_for(ledger: Ledger, state: State) -> str | None:
    """The ledger's word for a state, from its legend, its items or their word family, or None."""
    counts = Counter(item.status_word for item in ledger.items)
    used = [word for word, _ in counts.most_common() if state_of(word) is not State.UNKNOWN]
    legend = [word for word in _legend(ledger.document.value) if state_of(word) is not State.UNKNOWN]
    legend = legend or list(task_master.STATUS_WORDS if _is_task_masters(ledger, used) else ())
    known = [*(word for word in used if word in legend), *legend, *used]
    if word := _saying(state, known):
        return word
    # Projects check their ledger against its legend, so we go beyond one only when we must.
    if legend and state not in _BEYOND_ANY_LEGEND:
        return None
    word = _saying(state, [*_family(ledger, known), *_IN_EVERY_FAMILY])
    return word and _styled(word, known or [word for word in counts if word])


def _is_task_masters(ledger: Ledger, used: list[str]) -> bool:
    if ledger.name.endswith(task_master.PATHS) or "master" in task_master.tags_of(ledger.document.value):
        return True
    has_its_field = any(task_master.OWN_FIELD in item.fields for item in ledger.items)
    return has_its_field and set(used) <= set(task_master.STATUS_WORDS)


def _saying(state: State, words: list[str]) -> str | None:
    return next((word for word in words if state_of(word) is state), None)


def _legend(header: Any, depth: int = 0, in_legend: bool = False) -> Iterator[str]:
    for key, value in header.items() if isinstance(header, dict) and depth < 3 else ():
        name = fold(key)
        if isinstance(value, list | dict) and (name in LEGENDS or (in_legend and name in FIELDS["status"])):
            yield from (word for word in value if isinstance(word, str))
        else:
            yield from _legend(value, depth + 1, in_legend=name == "legend")


def _family(ledger: Ledger, known: list[str]) -> tuple[str, ...]:
    lists = (fold(str(step)) for place in ledger.places[:1] for step in place.path)
    hints = [_saying(state, known) for state in (State.PASSING, State.FAILING, State.NOT_STARTED)]
    for hint in filter(None, [*hints, *map(_PASSING_WORD_OF_LIST.get, lists)]):
        for family in _FAMILIES:
            if hint.lower().replace(" ", "_") in family:
                return family
    return _FAMILIES[0]


def _styled(word: str, samples: list[str]) -> str:
    """The word with the samples' separator and letter case."""
    separator = next((mark for sample in samples for mark in "_- " if mark in sample), None)
    if samples and samples[0].isupper():
        word = word.upper()
    elif samples and samples[0][0].isupper():
        word, separator = word.title(), separator or ("-" if "-" in word else " ")
    return word.replace("-", separator).replace("_", separator) if separator else word
