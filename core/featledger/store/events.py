"""What we saw happen on a branch, and its counts over time. Runs are pruned too soon to tell that."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from sys import intern
from typing import Any, NamedTuple

from featledger.model.events import Event, EventKind, Source
from featledger.model.findings import Change
from featledger.model.records import sharing
from featledger.store.database import Connection, decoding

ROWS_KEPT = 5000  # for each branch, in each table
_TABLES = ("events", "counts")
_STORED = ("kind", "key", "id", "title", "note", "source", "time", "head")  # and "changes"; rename none


class Counts(NamedTuple):
    time: float
    total: int
    claimed: int
    proven: int | None  # None where nobody worked it out


class Events:
    def __init__(self, db: Connection, ledger: str, branch: str) -> None:
        self._db = db
        self._place = (ledger, branch)

    def add(self, events: Sequence[Event]) -> None:
        self._append("events", list(map(_to_body, events)))

    def add_counts(self, counts: Counts) -> None:
        if [last[1:] for last in self.counts(1)] != [counts[1:]]:
            self._append("counts", [counts])

    @decoding()
    def read(self, earlier: Sequence[Event] = ()) -> list[Event]:
        """The branch's events, oldest first. Those that are among the `earlier` ones are shared."""
        shared = sharing(earlier)
        return [shared(_to_event(**json.loads(body))) for body in self._latest("events", ROWS_KEPT)][::-1]

    @decoding()
    def counts(self, most: int = ROWS_KEPT) -> list[Counts]:
        """The latest counts, oldest first."""
        return [Counts(*json.loads(body)) for body in self._latest("counts", most)][::-1]

    def inherit(self, parent: str) -> None:
        ledger, branch = self._place
        for table in _TABLES:
            self._db.execute(
                f"""INSERT INTO {table} SELECT NULL, ledger, ?, body FROM {table}
                WHERE ledger = ? AND branch = ? ORDER BY number""",
                (branch, ledger, parent),
            )

    def _latest(self, table: str, most: int) -> Iterator[str]:
        """The bodies, newest first."""
        query = f"SELECT body FROM {table} WHERE ledger = ? AND branch = ? ORDER BY number DESC LIMIT ?"
        return (body for (body,) in self._db.execute(query, (*self._place, most)))

    def _append(self, table: str, bodies: Sequence[object]) -> None:
        if not bodies:
            return
        rows = [(*self._place, json.dumps(body)) for body in bodies]
        self._db.executemany(f"INSERT INTO {table} VALUES (NULL, ?, ?, ?)", rows)
        self._db.execute(
            f"""DELETE FROM {table} WHERE ledger = ? AND branch = ? AND number <= (
                SELECT number FROM {table} WHERE ledger = ? AND branch = ?
                ORDER BY number DESC LIMIT 1 OFFSET ?)""",
            (*self._place, *self._place, ROWS_KEPT),
        )


def _to_body(event: Event) -> dict[str, object]:
    changes = [[change.field, change.old, change.new] for change in event.changes]
    return {name: getattr(event, name) for name in _STORED} | {"changes": changes}


def _to_event(kind: str, source: str, changes: list[list[str]], **rest: Any) -> Event:
    # Thousands of events name the same few items and commits.
    fields: dict[str, Any] = {
        name: intern(each) if type(each) is str else each for name, each in rest.items()
    }
    return Event(EventKind(kind), changes=_to_changes(*map(tuple, changes)), source=Source(source), **fields)


@lru_cache(maxsize=64)  # most are one of a few changes of status
def _to_changes(*changes: tuple[str, ...]) -> tuple[Change, ...]:
    return tuple(Change(*change) for change in changes)
