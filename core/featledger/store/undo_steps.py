"""The undo and redo stacks of one ledger on one branch."""

import json
import zlib
from collections.abc import Iterator
from typing import Any, Literal

from featledger.ledger.local_edit import changed_stretch
from featledger.model.records import field, mutable_record
from featledger.model.runs import WALK_THROUGH
from featledger.store.database import Connection, DamagedRow, decoding

STEPS_KEPT = 100  # in each stack
BYTES_KEPT = 20_000_000  # likewise, though the newest step stays whatever its size

Stack = Literal["undo", "redo"]
_Row = list[Any]


@mutable_record
class Approvals:
    """A person's acceptances and walk-throughs, as whole table rows."""

    accepted: list[_Row] = field(default_factory=list)
    walks: list[_Row] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.accepted or self.walks)


@mutable_record
class Step:
    """One undoable change. Its two sides are compared only on undo, so recording is cheap."""

    label: str
    before: list[str]  # a packed branch state, which holds the ledger
    after: list[str]
    files: dict[str, list[str | None]]  # by path from the root: [before, after]
    given: Approvals
    taken: Approvals
    series: str = ""  # shared by the writes of one sweep


class Steps:
    def __init__(self, db: Connection, ledger: str, branch: str, stack: Stack) -> None:
        self._db = db
        self._place = (ledger, branch, stack)

    def label(self) -> str | None:
        row = self._newest("label")
        return row[0] if row else None

    def top(self) -> Step | None:
        row = self._newest("body")
        return _decode(row[0]) if row else None

    def all(self) -> Iterator[Step]:
        query = "SELECT body FROM steps WHERE ledger = ? AND branch = ? AND stack = ?"
        return (_decode(body) for (body,) in self._db.execute(query, self._place))

    def pop(self) -> None:
        self._db.execute("DELETE FROM steps WHERE number = ?", self._newest("number"))

    def push(self, step: Step) -> None:
        body = zlib.compress(_encode(step).encode(), level=1)
        label = step.label.encode(errors="replace").decode()
        self._db.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?)", (*self._place, label, body))
        self._db.execute(
            """DELETE FROM steps WHERE number IN (
                SELECT number FROM (
                    SELECT number, count() OVER newer AS place, sum(size) OVER newer AS total
                    FROM (SELECT number, length(body) AS size FROM steps
                        WHERE ledger = ? AND branch = ? AND stack = ?)
                    WINDOW newer AS (ORDER BY number DESC))
                WHERE place > ? OR (place > 1 AND total > ?))""",
            (*self._place, STEPS_KEPT, BYTES_KEPT),
        )

    def clear(self) -> None:
        self._db.execute("DELETE FROM steps WHERE ledger = ? AND branch = ? AND stack = ?", self._place)

    def _newest(self, column: str) -> Any:
        query = f"""SELECT {column} FROM steps WHERE ledger = ? AND branch = ? AND stack = ?
            ORDER BY number DESC LIMIT 1"""
        return self._db.execute(query, self._place).fetchone()


def _encode(step: Step) -> str:
    """The ledger after the step is kept as an edit of the one before: a start, an end and the new text."""
    (state, new), old = step.after, step.before[1]
    start, stop = changed_stretch(old, new)
    edit = [start, stop, new[start : stop + len(new) - len(old)]]
    return json.dumps(vars(step) | {"after": [state], "edit": edit}, default=vars)


@decoding()
def _decode(packed: bytes) -> Step:
    try:
        body = json.loads(zlib.decompress(packed))
    except zlib.error as error:
        raise DamagedRow from error
    if "edit" in body:  # or both sides were stored whole
        (start, stop, text), old = body.pop("edit"), body["before"][1]
        body["after"].append(old[:start] + text + old[stop:])
    return Step(**body | {"given": Approvals(**body["given"]), "taken": Approvals(**body["taken"])})


def last_run_number(db: Connection) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM runs").fetchone()[0])


def approvals_since(db: Connection, ledger: str, accepted: set[tuple[str, str]], run: int) -> Approvals:
    """The acceptances that are not in `accepted`, and the walk-throughs after run number `run`."""
    pairs = db.execute("SELECT key, exam FROM accepted WHERE ledger = ?", (ledger,)).fetchall()
    query = "SELECT * FROM accepted WHERE ledger = ? AND key = ? AND exam = ?"
    walks = db.execute("SELECT * FROM runs WHERE number > ? AND command = ?", (run, WALK_THROUGH))
    return Approvals(
        [list(db.execute(query, (ledger, *pair)).fetchone()) for pair in pairs if pair not in accepted],
        [list(row) for row in walks],
    )


def insert_approvals(db: Connection, approvals: Approvals) -> None:
    for table, rows in (("accepted", approvals.accepted), ("runs", approvals.walks)):
        for row in rows:
            db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def delete_approvals(db: Connection, approvals: Approvals) -> None:
    query = "DELETE FROM accepted WHERE ledger = ? AND key = ? AND exam = ?"
    db.executemany(query, [row[:3] for row in approvals.accepted])
    db.executemany("DELETE FROM runs WHERE number = ?", [row[:1] for row in approvals.walks])
