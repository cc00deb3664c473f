"""Opening the store. Its write transaction is also the lock around every change to the ledger."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from featledger.model.agent_detection import agent_marker
from featledger.model.errors import LedgerError, NewerStore, StoreError
from featledger.model.runs import WALK_THROUGH
from featledger.model.secrets import mask
from featledger.store.cwd_migration import rehash_items_with_cwd
from featledger.store.folders import make_folder, make_private, open_private
from featledger.store.memory_copy import copy_to_memory
from featledger.store.steps_migration import rehash_items_with_more_steps

Connection = sqlite3.Connection

LOCK_PATIENCE_SECONDS = 5.0
RECREATED = "recreated"  # the row of `choices` that says so, until a person has seen it

_CORRUPT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_CREATING = threading.Lock()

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
    (
        # Until here a summary could quote a check's output, unmasked.
        "PRAGMA secure_delete = ON",
        f"""UPDATE runs SET reason = mask(summary), summary = ''
        WHERE reason = '' AND summary IS NOT NULL AND command != '{WALK_THROUGH}'""",
        *(
            f"""UPDATE {table} SET body = json_set(body, '$.{name}', mask(json_extract(body, '$.{name}')))
            WHERE json_valid(body)
            AND mask(json_extract(body, '$.{name}')) != json_extract(body, '$.{name}')"""
            for table, name in (("events", "note"), ("jobs", "reason"))
        ),
    ),
    ("ALTER TABLE runs ADD COLUMN grounds TEXT NOT NULL DEFAULT ''",),
    (rehash_items_with_more_steps,),
    (
        """CREATE TABLE workers (
            job INTEGER, number INTEGER, body TEXT, progress TEXT, PRIMARY KEY (job, number))""",
        """CREATE TABLE leases (
            ledger TEXT, key TEXT, job INTEGER, worker INTEGER, id TEXT, scope TEXT, ended REAL,
            PRIMARY KEY (ledger, key, job))""",
    ),
)


class DamagedRow(Exception):
    """SQLite read the row, but it does not hold what we wrote."""


class UnfamiliarRow(DamagedRow):
    """The row is whole, but has a field or a value that only a newer featledger may know."""


@contextmanager
def decoding() -> Iterator[None]:
    """Calls a row damaged only if it cannot be parsed, since the store is then set aside."""
    try:
        yield
    except (json.JSONDecodeError, UnicodeError, LedgerError) as error:
        raise DamagedRow from error
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UnfamiliarRow from error


class Store:
    """The SQLite store. Each use has its own connection, so threads are safe and a deleted store restarts.

    If it is `read_only`, each use gets a copy in memory, and what is written there is dropped.
    """

    def __init__(self, folder: Path, read_only: bool = False) -> None:
        self.folder = folder
        self.read_only = read_only
        self.cache_folder = None if read_only else folder
        self.path = folder / "store.db"
        self.logs = folder / "logs"
        self.passed_code = folder / "passed-code"
        self.accepted_tests = folder / "accepted-tests"
        self.replaced_tests = folder / "replaced-tests"  # what `restore` overwrote
        self.deleted_items = folder / "deleted-items.jsonl"
        self.stamp = folder / "stamp"  # touched after each write, for watchers
        self._was_created = folder.with_suffix(".created")  # beside the folder, so that it outlives it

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
        if not self.read_only:
            with suppress(OSError):
                self.stamp.touch(0o600)

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        opened = None if self.read_only else self._create()
        try:
            with closing(self._open()) as db:
                self._prepare(db)
                yield db
        except UnfamiliarRow as error:
            raise NewerStore(
                f"The store {self.path} holds data that seems written by a newer featledger. "
                "Run the command again, or upgrade. If that does not help, delete it to start again."
            ) from error
        except (sqlite3.Error, DamagedRow) as error:
            if isinstance(error, DamagedRow) or _kind(error) in _CORRUPT:
                raise StoreError(self._set_aside(opened)) from error
            raise StoreError(self._explain(error)) from error

    def _create(self) -> os.stat_result:
        try:
            make_folder(self.folder)
            make_private(self.folder)
            # Made here for its mode, which SQLite gives its other files too. Opening one that is there
            # already would drop the locks that this process holds on it.
            with _CREATING, suppress(FileExistsError):
                os.close(open_private(self.path, os.O_CREAT | os.O_EXCL))
            return self.path.stat()
        except OSError as error:
            reason = f"Cannot create the store in {self.folder}: {error.strerror}."
            raise StoreError(reason + self._sandbox_hint()) from error

    def _open(self) -> Connection:
        if self.read_only:
            return copy_to_memory(self.path, LOCK_PATIENCE_SECONDS)
        return sqlite3.connect(self.path, timeout=LOCK_PATIENCE_SECONDS, isolation_level=None)

    def _set_aside(self, opened: os.stat_result | None) -> str:
        """Renames a corrupt store, unless another process has replaced it since it was `opened`."""
        said = f"The store {self.path} is corrupt. The ledger is unharmed."
        aside = self.folder / f"corrupt-{time.time_ns()}.db"
        with suppress(OSError):
            if opened and os.path.samestat(opened, self.path.stat()):
                for suffix in ("-wal", "-shm"):
                    with suppress(FileNotFoundError):
                        os.rename(f"{self.path}{suffix}", f"{aside}{suffix}")
                self.path.rename(aside)
                self.stamp.touch(0o600)
                return f"{said} The store was set aside as {aside.name}. Try again, and a new one begins."
        return f"{said} The next command that may write sets the store aside and begins a new one."

    def _known_version(self, db: Connection) -> int:
        version = _version(db)
        if version > len(_MIGRATIONS):
            raise NewerStore(f"The store {self.path} was written by a newer featledger. Upgrade to use it.")
        return version

    def _prepare(self, db: Connection) -> None:
        version = self._known_version(db)
        db.execute("PRAGMA synchronous = NORMAL")
        if version < len(_MIGRATIONS):
            # This pragma does not wait for a rival who is creating the store too; theirs then sets the mode.
            with suppress(sqlite3.OperationalError):
                db.execute("PRAGMA journal_mode = WAL")
            _lock(db, wait=True)
            is_new = self._known_version(db) == 0  # the rival may have been a newer featledger
            _migrate(db)
            if is_new and (self._was_created.exists() or self.stamp.exists()):
                db.execute("INSERT INTO choices VALUES (?, ?)", (RECREATED, time.strftime("%Y-%m-%d %H:%M")))
            db.commit()
            if not self.read_only:
                with suppress(OSError):
                    self._was_created.touch(0o600)

    def _explain(self, error: sqlite3.Error) -> str:
        kind = _kind(error)
        if kind == sqlite3.SQLITE_BUSY:
            return f"The store {self.path} is locked by another program. Close that program and try again."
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


@contextmanager
def blank_store() -> Iterator[Connection]:
    """A store in memory, for reading a ledger when the real one cannot be used."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        _migrate(db)
        yield db


def _kind(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: Connection) -> None:
    db.create_function("mask", 1, lambda text: mask(text) if isinstance(text, str) else text)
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
