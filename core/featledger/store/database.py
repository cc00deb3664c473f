"""Opening the store. Its write transaction is also the lock around every change to the ledger."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from featledger.model.agent_detection import agent_marker
from featledger.model.errors import LedgerError, StoreError
from featledger.store.cwd_migration import rehash_items_with_cwd
from featledger.store.folders import make_folder

Connection = sqlite3.Connection

LOCK_PATIENCE_SECONDS = 5.0

# One tuple of statements per schema version. Released ones never change; add a new one to migrate.
_MIGRATIONS: tuple[tuple[str | Callable[[Connection], None], ...], ...] = (
    (
        """CREATE TABLE branches (
            ledger TEXT, branch TEXT, saved REAL, memory TEXT, data BLOB, PRIMARY KEY (ledger, branch))""",
        """CREATE TABLE accepted (
            ledger TEXT, key TEXT, exam TEXT, at REAL, body TEXT, PRIMARY KEY (ledger, key, exam))""",
        """CREATE TABLE runs (
            number INTEGER PRIMARY KEY AUTOINCREMENT, ledger TEXT, key TEXT, id TEXT, exam TEXT, command TEXT,
            code TEXT, code_after TEXT, settings TEXT, commit_hint TEXT, started REAL, seconds REAL,
            verdict TEXT, summary TEXT, log TEXT, pid INTEGER)""",
        "CREATE INDEX runs_by_key ON runs (ledger, key, number)",
        "CREATE TABLE choices (name TEXT PRIMARY KEY, value TEXT)",
        "CREATE TABLE events (number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, body TEXT)",
        "CREATE INDEX events_by_branch ON events (ledger, branch, number)",
        "CREATE TABLE counts (number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, body TEXT)",
        "CREATE INDEX counts_by_branch ON counts (ledger, branch, number)",
        """CREATE TABLE steps (
            number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, stack TEXT, label TEXT, body BLOB)""",
        "CREATE INDEX steps_by_branch ON steps (ledger, branch, stack, number)",
    ),
    (
        "CREATE TABLE jobs (number INTEGER PRIMARY KEY, home BLOB, root BLOB, body TEXT, progress TEXT)",
        "CREATE TABLE requests (number INTEGER PRIMARY KEY, job INTEGER, kind TEXT, text TEXT)",
        "CREATE TABLE insights (number INTEGER PRIMARY KEY, state TEXT, body TEXT)",
    ),
    (
        # Random, so that neither a rollback nor a new store can bring an earlier value back.
        "CREATE TABLE edition AS SELECT random() AS mark",
        *(
            f"""CREATE TRIGGER {table}_{verb} AFTER {verb} ON {table}
            BEGIN UPDATE edition SET mark = random(); END"""
            for table in ("runs", "accepted")
            for verb in ("insert", "update", "delete")
        ),
    ),
    ("ALTER TABLE runs ADD COLUMN reason TEXT NOT NULL DEFAULT ''",),
    (rehash_items_with_cwd, "ALTER TABLE runs ADD COLUMN control TEXT NOT NULL DEFAULT ''"),
)


class DamagedRow(Exception):
    """SQLite read the row, but it does not hold what we wrote."""


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError, LedgerError) as error:
        raise DamagedRow from error


class Store:
    """The SQLite store. Each use has its own connection, so threads are safe and a deleted store restarts."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "store.db"
        self.logs = folder / "logs"
        self.passed_code = folder / "passed-code"
        self.deleted_items = folder / "deleted-items.jsonl"
        self.stamp = folder / "stamp"  # touched after each write, for watchers

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connected() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self, wait: bool = True) -> Iterator[Connection]:
        """Holds the write lock, and commits unless the block raises. A killed process frees the lock."""
        with self._connected() as db:
            _lock(db, wait)
            yield db
            db.commit()
        with suppress(OSError):
            self.stamp.touch()

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            make_folder(self.folder)
        except OSError as error:
            reason = f"Cannot create the store in {self.folder}: {error.strerror}."
            raise StoreError(reason + self._sandbox_hint()) from error
        try:
            with closing(
                sqlite3.connect(self.path, timeout=LOCK_PATIENCE_SECONDS, isolation_level=None)
            ) as db:
                self._prepare(db)
                yield db
        except sqlite3.Error as error:
            raise StoreError(self._explain(error)) from error
        except DamagedRow as error:
            raise StoreError(self._corrupt()) from error

    def _known_version(self, db: Connection) -> int:
        version = _version(db)
        if version > len(_MIGRATIONS):
            raise StoreError(f"The store {self.path} was written by a newer featledger. Upgrade to use it.")
        return version

    def _prepare(self, db: Connection) -> None:
        version = self._known_version(db)
        db.execute("PRAGMA synchronous = NORMAL")
        if version < len(_MIGRATIONS):
            # This pragma does not wait for a rival who is creating the store too; theirs then sets the mode.
            with suppress(sqlite3.OperationalError):
                db.execute("PRAGMA journal_mode = WAL")
            _lock(db, wait=True)
            self._known_version(db)  # the rival may have been a newer featledger
            _migrate(db)
            db.commit()

    def _explain(self, error: sqlite3.Error) -> str:
        kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if kind == sqlite3.SQLITE_BUSY:
            return f"The store {self.path} is locked by another program. Close that program and try again."
        if kind in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return self._corrupt()
        if kind in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            reason = f"Cannot write the store {self.path}: its folder is read-only or full ({error})."
            return reason + self._sandbox_hint()
        if kind in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL):
            return f"Cannot write the store {self.path}: the disk may be full ({error})."
        return f"Cannot use the store {self.path}: {error}. If that lasts, delete it to start again."

    def _sandbox_hint(self) -> str:
        if not agent_marker():
            return ""
        return (
            " An agent's sandbox may forbid it. From a sandboxed shell, use the featledger MCP tools, "
            f"or ask a person to allow writes to {self.folder}."
        )

    def _corrupt(self) -> str:
        return (
            f"The store {self.path} is corrupt. Delete it to start again: "
            "the ledger is unharmed, and its passing items count as claims until they are verified."
        )


@contextmanager
def blank_store() -> Iterator[Connection]:
    """A store in memory, for reading a ledger when the real one cannot be used."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        _migrate(db)
        yield db


def _version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: Connection) -> None:
    for statements in _MIGRATIONS[_version(db) :]:
        for statement in statements:
            if callable(statement):
                statement(db)
            else:
                db.execute(statement)
    db.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")


def _lock(db: Connection, wait: bool) -> None:
    """Takes the write lock. It waits while other writers make progress, so our own queue is no error."""
    if not wait:
        db.execute("PRAGMA busy_timeout = 250")
    while True:
        progress = db.execute("PRAGMA data_version").fetchone()
        try:
            db.execute("BEGIN IMMEDIATE")
            return
        except sqlite3.OperationalError:
            if not wait or db.execute("PRAGMA data_version").fetchone() == progress:
                raise
