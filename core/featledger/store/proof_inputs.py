"""The runs and the accepted wordings, as far as they decide proofs."""

from functools import cached_property
from pathlib import Path

from featledger.store.accepted import accepted_hashes
from featledger.store.database import Connection, decoding
from featledger.store.runs import Runs


class ProofInputs:
    """The stored runs and acceptances that proofs are derived from. Read-only: snapshots share it."""

    def __init__(self, db: Connection, ledger: str, logs: Path, code: str) -> None:
        self._edition, self._code = edition(db), code
        runs = Runs(db, ledger, logs)
        self.last_runs = runs.last_by_key()
        self.latest_run = max(
            self.last_runs.values(), key=lambda run: (run.running, run.number), default=None
        )
        self.on_this_code = runs.last_on(code)
        self.successes = runs.last_success()
        self.walks = runs.last_walks()
        self.accepted = accepted_hashes(db, ledger)

    @cached_property
    def reviewed_keys(self) -> set[str]:
        return {key for key, _ in self.accepted}

    def holds(self, db: Connection, code: str) -> bool:
        # A run's process may die without a write.
        running = self.latest_run and self.latest_run.running
        return not running and (self._edition, self._code) == (edition(db), code)


@decoding()
def edition(db: Connection) -> int:
    """A number that SQLite changes with every write to the runs or the accepted wordings."""
    return int(db.execute("SELECT mark FROM edition").fetchone()[0])
