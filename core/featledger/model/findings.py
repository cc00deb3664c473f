"""Findings: what needs a person, and how badly."""

from collections.abc import Mapping
from enum import StrEnum

from featledger.model.records import record


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"


@record
class Change:
    field: str
    old: str
    new: str


def changes_between(old: Mapping[str, str], new: Mapping[str, str]) -> tuple[Change, ...]:
    """The fields of `old` that have another text in `new`."""
    return tuple(
        Change(name, text, new.get(name, "")) for name, text in old.items() if text != new.get(name, "")
    )


@record
class Finding:
    """One row of the Attention list."""

    kind: str
    severity: Severity
    message: str  # what is wrong, without the item's id
    advice: str = ""  # what to do, in words that fit any front end
    key: str | None = None  # None for the whole project; a removed item's key matches no entry
    id: str | None = None
    changes: tuple[Change, ...] = ()
    actions: tuple[str, ...] = ()  # the gate's verbs that settle it, best first: "verify", "verify_all", ...
    members: tuple[str, ...] = ()  # the keys of the items that a summing-up row stands for
    commit: str | None = None  # in full; of several, the one to read first
