"""Reading what a person typed to choose a job's work: ids, categories, or a description."""

import difflib
import re
from collections.abc import Sequence
from typing import NamedTuple

from featledger.model.errors import UnknownItem, UsageError
from featledger.model.jobs import Setup
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import name_some

_LIKE_AN_ID = re.compile(r"[^\W\d]{0,12}[-_.@#]?\d[\w.-]*")


class Words(NamedTuple):
    ids: tuple[str, ...] = ()
    description: str | None = None


def read_words(words: Sequence[str], snapshot: Snapshot, *, plans: bool) -> Words:
    """Sorts the operands of `run` into ids and a description.

    A description has several words in one operand. One word will do only for a job that `plans`, and only
    if it is unlike an id: a slip must not start a job on the whole list.
    """
    ids: list[str] = []
    descriptions: list[str] = []
    for word in words:
        parts = split_ids(word, snapshot)
        if parts and all(_is_like_an_id(part, snapshot) for part in parts):
            ids += parts
        elif len(word.split()) != 1 or (plans and len(words) == 1):
            descriptions.append(word)
        else:
            ids.append(word)
    if len(descriptions) > 1:
        raise UsageError("A job has one description. Put all of it in one pair of quotes.")
    try:
        return Words(choose_ids(ids, snapshot), descriptions[0] if descriptions else None)
    except UnknownItem as error:
        raise UnknownItem(f"{error.message} To describe the job, use `--description TEXT`.") from None


def read_choice(text: str, snapshot: Snapshot) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The ids and the categories in one text, with commas between them."""
    known = {entry.item.category.casefold() for entry in snapshot.entries}
    parts = [part.strip() for part in text.split(",") if part.strip()]
    ids = [id for part in parts if part.casefold() not in known for id in split_ids(part, snapshot)]
    categories = [part for part in parts if part.casefold() in known]
    return choose_ids(ids, snapshot), choose_categories(categories, snapshot)


def split_ids(text: str, snapshot: Snapshot) -> list[str]:
    """The ids in a text, between spaces or commas, unless all of it is one."""
    whole = text.strip().casefold()
    is_one = any(entry.id.casefold() == whole for entry in snapshot.entries)
    return [text.strip()] if is_one else text.replace(",", " ").split()


def choose_ids(references: Sequence[str], snapshot: Snapshot) -> tuple[str, ...]:
    """A lasting name for each item: its id, or its key if it has no id of its own."""
    return tuple(dict.fromkeys(_lasting_name(snapshot.find(each), snapshot) for each in references))


def choose_categories(names: Sequence[str], snapshot: Snapshot) -> tuple[str, ...]:
    """The categories as the ledger spells them."""
    known = list(dict.fromkeys(entry.item.category for entry in snapshot.entries if entry.item.category))
    chosen: list[str] = []
    for name in names:
        if not (found := [each for each in known if each.casefold() == name.strip().casefold()]):
            has = f"It has {name_some(known, 12)}." if known else "Its items have none."
            raise UsageError(f"{snapshot.ledger.name} has no category {name!r}. {has}")
        chosen += found
    return tuple(dict.fromkeys(chosen))


def is_chosen(entry: Entry, setup: Setup) -> bool:
    if not (setup.ids or setup.categories):
        return True
    categories = {name.casefold() for name in setup.categories}
    return entry.item.category.casefold() in categories or not {entry.id, entry.key}.isdisjoint(setup.ids)


def _lasting_name(entry: Entry, snapshot: Snapshot) -> str:
    own = entry.item.own_id
    return own if own and sum(each.item.own_id == own for each in snapshot.entries) == 1 else entry.key


def _is_like_an_id(word: str, snapshot: Snapshot) -> bool:
    if _LIKE_AN_ID.fullmatch(word) or any(word == entry.key for entry in snapshot.entries):
        return True
    ids = [entry.id.casefold() for entry in snapshot.entries]
    return bool(difflib.get_close_matches(word.casefold(), ids, n=1, cutoff=0.75))
