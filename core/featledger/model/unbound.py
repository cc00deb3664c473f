"""Which items wait for a command."""

from featledger.model.items import State
from featledger.model.view import Entry, Snapshot


def is_unbound(entry: Entry) -> bool:
    return not entry.item.command and entry.state is not State.DEPRECATED


def unbound(snapshot: Snapshot) -> list[Entry]:
    """Claims first: they are what a sweep will check."""
    return sorted(filter(is_unbound, snapshot.entries), key=lambda entry: entry.state is not State.PASSING)
