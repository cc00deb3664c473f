"""One JSON object read as an item."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from featledger.ledger.checks import read_checks
from featledger.ledger.cwd import read_cwd
from featledger.ledger.shape import Place
from featledger.ledger.status import read_status
from featledger.ledger.vocabulary import PRIORITY_WORDS, Roles, fold, roles_of
from featledger.model.items import Item
from featledger.model.regex import Regex

SLUG = Regex(r"[a-z0-9]++(?:[-_.][a-z0-9]++)++")
_NUMBER = re.compile(r"p?(-?\d{1,15}(?:\.\d+)?)(?!\d)", re.IGNORECASE)
_ID_LIST = Regex(r"[^\s,]++(?:\s*+,\s*+[^\s,]++)*+")
_PATH = Regex(r"\s*+`?(?:\./)?([^\s`]++)`?(?:\s++\([^()]*+\))?\s*+")
_PATH_SIGN = Regex(r"[/*]|\.[a-zA-Z]")
_PATH_SEPARATOR = Regex(r",\s|\n")
_ONE_TEXT = ("id", "description", "category", "priority", "evidence", "past_checks", "blocker")


def read_item(place: Place, position: int) -> Item:
    fields = place.fields
    roles, text_keys = _layout(tuple(fields))
    texts = {}
    for role, key in text_keys:
        value = fields[key]
        if text := value.strip() if type(value) is str else as_text(value):
            texts[role] = text
    title = description = texts.get("description", "")
    if "title" in roles:
        title, description = _wording(fields, roles, description)
    own_id = texts.get("id") or _key_as_id(place)
    needs = read_dependencies(fields[roles["dependencies"][0]]) if "dependencies" in roles else ()
    if prefix := place.id_prefix:
        own_id = own_id and prefix + own_id
        needs = tuple(name if ":" in name else prefix + name for name in needs)
    state, status_word, disagreement = read_status(fields, roles)
    steps, command, command_key, doubt, unsure = read_checks(fields, roles)
    priority = texts.get("priority", "")
    # By position, since naming so many arguments takes longer than all else here.
    return Item(
        position,
        own_id,
        title or own_id or "",
        description or own_id or "",
        state,
        status_word,
        steps,
        command,
        texts.get("category") or place.group,
        priority,
        _rank(priority),
        needs,
        texts.get("evidence") or texts.get("past_checks", ""),
        as_text([fields[key] for key in roles["notes"]]) if "notes" in roles else "",
        texts.get("blocker", ""),
        _timeout(fields, roles, command_key),
        read_scope(fields, roles) if "scope" in roles else (),
        disagreement,
        fields,
        read_cwd(fields, roles, command_key),
        doubt,
        unsure,
    )


@lru_cache(maxsize=1024)
def _layout(keys: tuple[str, ...]) -> tuple[Roles, list[tuple[str, str]]]:
    """The roles, and the keys that may give a role its one text: best last, so that it wins."""
    roles = roles_of(dict.fromkeys(keys))
    return roles, [(role, key) for role in _ONE_TEXT for key in reversed(roles.get(role, ()))]


def _wording(fields: Mapping[str, Any], roles: Roles, description: str) -> tuple[str, str]:
    slug = ""
    for key in roles["title"]:
        title = as_text(fields[key])
        if title and not SLUG.fullmatch(title):
            return title, description or title
        slug = slug or title
    return description or slug, description or slug


def _key_as_id(place: Place) -> str | None:
    key = place.path[-1]
    return key if isinstance(key, str) and not key.isdigit() else None


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list):
        return "\n".join(filter(None, map(as_text, value)))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {text}" for key, part in value.items() if (text := as_text(part)))
    return "" if value is None or isinstance(value, bool) else str(value)


@lru_cache(maxsize=1024)
def _rank(priority: str) -> float:
    number = _NUMBER.match(priority)
    return float(number[1] if number else PRIORITY_WORDS.get(fold(priority), math.inf))


def read_dependencies(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        # A sentence about dependencies names no item for certain.
        value = value.split(",") if _ID_LIST.fullmatch(value.strip()) else []
    parts = value if isinstance(value, list) else [value]
    return tuple(
        filter(None, [as_text(part.get("id") if isinstance(part, dict) else part) for part in parts])
    )


def read_scope(fields: Mapping[str, Any], roles: Roles) -> tuple[str, ...]:
    """The paths that an item's work may touch. Prose or a word such as "backend" limits nothing."""
    paths: list[str] = []
    for key in roles["scope"]:
        parts = _PATH_SEPARATOR.split(as_text(fields[key])) if isinstance(fields[key], str | list) else []
        found = [path[1].replace("\\", "/") for part in parts if (path := _PATH.fullmatch(part))]
        if len(found) == len(parts) and any(map(_PATH_SIGN.search, found)):
            paths += found
    return tuple(paths)


def _timeout(fields: Mapping[str, Any], roles: Roles, command_key: str | None) -> float | None:
    if "timeout" not in roles:
        check = None if command_key is None else fields[command_key]
        return _timeout(check, roles_of(check), None) if isinstance(check, dict) else None
    try:
        seconds = float(next(filter(None, (as_text(fields[key]) for key in roles["timeout"])), ""))
    except ValueError:
        return None
    return seconds if 0 < seconds < math.inf else None
