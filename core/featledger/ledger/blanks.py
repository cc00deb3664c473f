"""Fields that an item lacks, made after those of its neighbours."""

from collections.abc import Mapping, Sequence
from typing import Any

Fields = dict[str, Any]


def blank(value: Any) -> Any:
    """An empty value of the same type."""
    if isinstance(value, dict):
        return {key: blank(member) for key, member in value.items()}
    return None if value is None else type(value)()


def sample(peers: Sequence[Mapping[str, Any]], key: str) -> Any:
    """What the field looks like where it is filled in."""
    values = [peer[key] for peer in peers if peer.get(key) is not None]
    return next(filter(None, values), values[0] if values else None)


def put(fields: Fields, key: str, value: Any, peers: Sequence[Mapping[str, Any]]) -> None:
    """Sets a field. A new key goes where a neighbour has it."""
    order = [] if key in fields else next((list(peer) for peer in peers if key in peer), [])
    fields[key] = value
    if order:
        leading, keys = order[: order.index(key)], list(fields)[:-1]
        at = max((index for index, held in enumerate(keys, 1) if held in leading), default=0)
        fields |= {later: fields.pop(later) for later in keys[at:]}
