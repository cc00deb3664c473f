"""The fields of an item that none of its attributes tells, so that nothing in the file is hidden."""

from collections.abc import Iterator
from typing import Any

from featledger.ledger.checks import CONFIRMED_KEY, prose
from featledger.ledger.fields import as_text
from featledger.ledger.vocabulary import roles_of
from featledger.model.items import Item

_ALWAYS_TOLD = ("status", "passes", "active", "started", "blocked", "deprecated", "notes", "cwd")
_DEEPEST = 6


def other_fields(item: Item) -> dict[str, Any]:
    """By name, as written. Empty ones are left out."""
    roles = roles_of(item.fields)
    told = {CONFIRMED_KEY, *(key for role in _ALWAYS_TOLD for key in roles.get(role, ()))}
    checks = (key for role in ("steps", "command", "verification") for key in roles.get(role, ()))
    told.update(key for key in checks if prose(item.fields[key]))
    told.update(roles.get("id", ())[:1], roles["dependencies"][:1] if item.dependencies else ())
    texts = {item.id, item.title, item.description, item.category, item.priority, item.evidence, item.blocker}
    repeated = {key for keys in roles.values() for key in keys if as_text(item.fields[key]) in texts - {""}}
    return {
        key: value for key, value in item.fields.items() if key not in told | repeated and _is_filled(value)
    }


def other_texts(item: Item) -> dict[str, str]:
    """The same as text, with lists and objects in outline."""
    return {key: "\n".join(_outline(value, 0)) for key, value in other_fields(item).items()}


def _is_filled(value: Any) -> bool:
    return value not in (None, "", [], {})


def _outline(value: Any, depth: int) -> Iterator[str]:
    if not isinstance(value, list | dict):
        yield from (str(value).lower() if isinstance(value, bool) else str(value).strip()).split("\n")
    elif depth > _DEEPEST:
        yield "…"
    elif isinstance(value, list):
        for member in filter(_is_filled, value):
            for number, line in enumerate(_outline(member, depth + 1)):
                yield f"{'  ' if number else '- '}{line}"
    else:
        for key, member in value.items():
            lines = list(_outline(member, depth + 1)) if _is_filled(member) else []
            if len(lines) == 1:
                yield f"{key}: {lines[0]}"
            elif lines:
                yield from (f"{key}:", *(f"  {line}" for line in lines))
