"""Choosing items by their text or their state."""

from collections.abc import Collection, Iterable

from featledger.model.errors import UsageError
from featledger.model.items import State
from featledger.model.runs import PROVEN, Proof
from featledger.model.snapshot import Entry
from featledger.model.text import spaced
from featledger.views.labels import STANDINGS

PROOFS = ("proven", *Proof)
STATES = tuple(dict.fromkeys([*State, "proven", *STANDINGS]))


def searched_text(entry: Entry) -> str:
    """All that a search looks through, case-folded."""
    item = entry.item
    fields = (item.id, item.title, item.description, item.category, item.command or "", item.status_word)
    return " ".join((*fields, item.notes, spaced(entry.state), entry.standing)).casefold()


def read_states(lists: Iterable[str], known: Collection[str], noun: str) -> set[str]:
    """The words of comma-separated lists, spelt as a row or the JSON spells them."""
    typed = (word.strip() for each in lists for word in each.split(","))
    words = {word.lower().replace("-", "_").replace(" ", "_"): word for word in typed}
    if unknown := [typed for word, typed in words.items() if word not in known]:
        raise UsageError(f"{unknown[0]!r} is no {noun}. Choose from {', '.join(known)}.")
    return set(words)


def is_in(entry: Entry, words: set[str]) -> bool:
    """Whether one of the words is the item's state, its proof or the word in its row."""
    is_proven = "proven" in words and entry.proof in PROVEN
    return is_proven or not words.isdisjoint((entry.state, entry.proof, entry.standing))
