"""What we saw happen on a branch, and its counts over time. Runs are pruned too soon to tell that."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from featledger.store.database import Connection, decoding

ROWS_KEPT = 5000  # for each branch, in each table
_TABLES = ("events", "counts")


@dataclass(frozen=True)
class Sighting:
    """Stored as JSON: add fields freely, rename none."""

    kind: str
    key: str | None = None
    id: str | None = None
    title: str = ""
    changes: list[list[str]] = field(default_factory=list)  # [field, old, new]
    note: str = ""
    source: str = "outside"
    time: float = 0.0
    head: str | None = None  # the commit that was HEAD, which does not hold it yet


class Counts(NamedTuple):
    time: float
    total: int
    claimed: int
    proven: int | None  # None where nobody worked it out


class Events:
    def __init__(self, db: Connection, ledger: str, branch: str) -> None:
        self._db = db
        self._place = (ledger, branch)

    def add(self, sightings: Sequence[Sighting]) -> None:
        self._append("events", [vars(each) for each in sightings])

    def add_counts(self, counts: Counts) -> None:
        if [last[1:] for last in self.counts(1)] != [counts[1:]]:
            self._append("counts", [counts])

    @decoding()
    def sightings(self) -> list[Sighting]:
        """Oldest first."""
        return [Sighting(**json.loads(body)) for body in self._latest("events", ROWS_KEPT)]

    @decoding()
    def counts(self, most: int = ROWS_KEPT) -> list[Counts]:
        """Oldest first."""
        return [Counts(*json.loads(body)) for body in self._latest("counts", most)]

    def inherit(self, parent: str) -> None:
        ledger, branch = self._place
        for table in _TABLES:
            self._db.execute(
                f"""INSERT INTO {table} SELECT NULL, ledger, ?, body FROM {table}
                WHERE ledger = ? AND branch = ? ORDER BY number""",
                (branch, ledger, parent),
            )

    def _latest(self, table: str, most: int) -> list[str]:
        query = f"SELECT body FROM {table} WHERE ledger = ? AND branch = ? ORDER BY number DESC LIMIT ?"
        return [body for (body,) in self._db.execute(query, (*self._place, most))][::-1]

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
