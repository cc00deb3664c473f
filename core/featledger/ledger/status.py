"""What an item's status word and booleans say."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from featledger.ledger.vocabulary import Roles, as_boolean, state_of
from featledger.model.items import State


class Status(NamedTuple):
    state: State
    word: str = ""
    disagreement: str = ""


def status_keys(fields: Mapping[str, Any], roles: Roles) -> tuple[str | None, str | None]:
    """The key that holds a word and the key that holds a boolean. The value decides, not the name."""
    word_key = boolean_key = None
    for key in roles.get("status", ()):
        value = fields[key]
        if as_boolean(value) is not None:
            boolean_key = boolean_key or key
        elif value is not None and value != "" and not isinstance(value, list | dict):
            word_key = word_key or key
    for key in roles.get("passes", ()):
        value = fields[key]
        if as_boolean(value) is not None:
            boolean_key = boolean_key or key
        elif isinstance(value, str) and value and key.casefold() == "passes":
            word_key = word_key or key
    return word_key, boolean_key


def read_status(fields: Mapping[str, Any], roles: Roles) -> Status:
    keys = roles.get("status", ())
    alone = fields[keys[0]] if len(keys) == 1 and "passes" not in roles else None
    if isinstance(alone, str) and (status := _of_known_word(alone)):
        return status
    word_key, boolean_key = status_keys(fields, roles)
    passes = boolean_key is not None and as_boolean(fields[boolean_key])
    boolean = "true" if passes else "false"
    if word_key is not None:
        word = str(fields[word_key])
        state = state_of(word)
        if boolean_key is None or passes == (state is State.PASSING):
            return Status(state, word)
        return Status(state, word, f'{word_key} is "{word}" but {boolean_key} is {boolean}')
    if boolean_key is None:
        return Status(State.UNKNOWN)
    if _is_set(fields, roles, "deprecated"):
        return Status(State.DEPRECATED, boolean)
    if passes:
        return Status(State.PASSING, boolean)
    if _is_set(fields, roles, "blocked"):
        return Status(State.BLOCKED, boolean)
    active = _is_set(fields, roles, "active") or _is_set(fields, roles, "started")
    return Status(State.ACTIVE if active else State.NOT_STARTED, boolean)


@lru_cache(maxsize=256)
def _of_known_word(word: str) -> Status | None:
    state = state_of(word)
    return None if state is State.UNKNOWN else Status(state, word)


def _is_set(fields: Mapping[str, Any], roles: Roles, role: str) -> bool:
    return role in roles and as_boolean(fields[roles[role][0]]) is True
