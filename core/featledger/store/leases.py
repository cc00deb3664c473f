"""Leases: which worker of which job has an item, across all worktrees of the repository."""

import json
import time

from featledger.model.records import record
from featledger.store.database import Connection, decoding


@record
class Lease:
    key: str
    id: str
    job: int
    worker: int  # 0 for a job in the person's own tree
    scope: tuple[str, ...] = ()
    ended: float | None = None  # when the item landed or was blocked


@decoding()
def read_leases(db: Connection, ledger: str) -> list[Lease]:
    query = "SELECT key, id, job, worker, scope, ended FROM leases WHERE ledger = ? ORDER BY rowid"
    return [
        Lease(key, json.loads(id), job, worker, tuple(json.loads(scope)), ended)
        for key, id, job, worker, scope, ended in db.execute(query, (ledger,))
    ]


def add_lease(db: Connection, ledger: str, lease: Lease) -> None:
    """Records the lease, in place of any that a job without a driver still has on the item."""
    db.execute("DELETE FROM leases WHERE ledger = ? AND key = ? AND ended IS NULL", (ledger, lease.key))
    row = (ledger, lease.key, lease.job, lease.worker, json.dumps(lease.id), json.dumps(lease.scope))
    db.execute("INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?, ?, ?, NULL)", row)


def release_lease(db: Connection, job: int, key: str, *, dealt_with: bool) -> None:
    """Ends a lease. If the item is `dealt_with`, the row stays, since other branches do not show that."""
    if dealt_with:
        db.execute("UPDATE leases SET ended = ? WHERE job = ? AND key = ?", (time.time(), job, key))
    else:
        db.execute("DELETE FROM leases WHERE job = ? AND key = ?", (job, key))


def drop_spent_leases(db: Connection) -> None:
    """Forgets all leases once every job has ended, since no later job can have run beside those."""
    is_open = "json_extract(body, '$.state') NOT IN ('stopped', 'finished')"
    db.execute(f"DELETE FROM leases WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE {is_open})")
