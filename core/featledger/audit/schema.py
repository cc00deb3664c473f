"""Faults in one version of the ledger. Each kind is one finding, however many items have it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from featledger.audit.findings import grouped
from featledger.ledger.vocabulary import as_boolean, roles_of
from featledger.model.findings import Finding, FindingKind
from featledger.model.items import Item, State
from featledger.model.text import name_some, shorten
from featledger.shell.infallible import cannot_fail

# Only what the reader would drop or misread. Dialects differ too much to demand more.
_TYPES: dict[str, tuple[type, ...]] = {
    "id": (str, int, float),
    "title": (str, int, float),
    "description": (str, list, dict),
    "status": (str, bool, int),
    "steps": (str, list, dict),
    "command": (str, list, dict),
    "dependencies": (str, int, list),
}


def check_schema(items: Sequence[Item]) -> Iterator[Finding]:
    yield from _check_statuses(items)
    yield from _check_ids(items)
    yield from _check_types(items)
    yield from _check_dependencies(items)
    yield from _check_states(items)


def _check_statuses(items: Sequence[Item]) -> Iterator[Finding]:
    unknown = [item for item in items if item.state is State.UNKNOWN]
    yield from grouped(
        FindingKind.MISSING_STATUS, "No status", [item for item in unknown if not item.status_word]
    )
    odd = [item for item in unknown if item.status_word]
    words = _quoted([item.status_word for item in odd])
    yield from grouped(
        FindingKind.UNKNOWN_STATUS, f"Unfamiliar status ({words})", odd, "It never counts as passing."
    )


def _check_ids(items: Sequence[Item]) -> Iterator[Finding]:
    ids = Counter(item.own_id for item in items if item.own_id is not None)
    nameless = [item for item in items if ids and item.own_id is None]
    yield from grouped(FindingKind.MISSING_ID, "No id, though other items have one", nameless)
    twins = {item.id: item for item in items if ids[item.id] > 1}
    yield from grouped(FindingKind.DUPLICATE_ID, "An id that several items have", list(twins.values()))


def _check_types(items: Sequence[Item]) -> Iterator[Finding]:
    mistyped = [(item, keys) for item in items if (keys := list(_mistyped(item)))]
    fields = _quoted([key for _, keys in mistyped for key in keys])
    yield from grouped(
        FindingKind.WRONG_TYPE, f"A value of the wrong type in {fields}", [item for item, _ in mistyped]
    )


def _check_dependencies(items: Sequence[Item]) -> Iterator[Finding]:
    known = {name for item in items for name in (item.id, item.title)}
    if all(item.own_id is None for item in items):
        known |= {str(item.position) for item in items}
    dangling = [item for item in items if not known.issuperset(item.dependencies)]
    names = _quoted([name for item in dangling for name in item.dependencies if name not in known])
    yield from grouped(FindingKind.DANGLING_DEPENDENCY, f"A dependency that is no item ({names})", dangling)


def _check_states(items: Sequence[Item]) -> Iterator[Finding]:
    if split := [item for item in items if item.disagreement]:
        yield from grouped(
            FindingKind.DISAGREEMENT, f"Status fields disagree ({split[0].disagreement})", split
        )
    if len(active := [item for item in items if item.state is State.ACTIVE]) > 1:
        yield from grouped(FindingKind.MULTI_ACTIVE, "Active at once", active)
    hollow = [
        item for item in items if item.state is State.PASSING and item.command and cannot_fail(item.command)
    ]
    yield from grouped(FindingKind.CANNOT_FAIL, "Passing, with a command that cannot fail", hollow)


def _mistyped(item: Item) -> Iterator[str]:
    roles = roles_of(item.fields)
    for role, types in _TYPES.items():
        # Only the best name counts: a lesser one, such as "tasks", may mean something else.
        for key in roles.get(role, ())[:1]:
            if item.fields[key] is not None and type(item.fields[key]) not in types:
                yield key
    for key in roles.get("passes", ()):
        value = item.fields[key]
        if key.casefold() == "passes" and not isinstance(value, str | None) and as_boolean(value) is None:
            yield key


def _quoted(words: Sequence[str]) -> str:
    return name_some([f'"{shorten(word, 30)}"' for word in dict.fromkeys(words)])
