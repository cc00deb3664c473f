"""The wordings and commands that a person has accepted. Keyed by content, so branches share them."""

import json
import time
from collections.abc import Iterable

from featledger.model.config import Config
from featledger.model.items import Item
from featledger.store.accepted_tests import TESTS_KEY
from featledger.store.codec import Body, to_body
from featledger.store.database import Connection, decoding

WAIVER_KEY = "waiver"  # of the rows that each hold one objection of a control that a person overruled


def accepted_hashes(db: Connection, ledger: str) -> set[tuple[str, str]]:
    """Every accepted version, as its item's key and its spec hash."""
    return set(
        db.execute("SELECT key, exam FROM accepted WHERE ledger = ? AND key != ?", (ledger, TESTS_KEY))
    )


def accepted_rows(db: Connection, ledger: str) -> set[tuple[str, str]]:
    """The same, and the records of accepted tests."""
    return set(db.execute("SELECT key, exam FROM accepted WHERE ledger = ?", (ledger,)))


@decoding()
def accepted_ids(db: Connection, ledger: str) -> set[str | None]:
    """The id of every item that was ever accepted, on any branch."""
    query = "SELECT body FROM accepted WHERE ledger = ? AND key NOT IN (?, ?)"
    # Not `json_extract`: an item with no priority ranks as Infinity, which SQLite's JSON rejects.
    return {json.loads(body).get("own_id") for (body,) in db.execute(query, (ledger, WAIVER_KEY, TESTS_KEY))}


def add_accepted(db: Connection, ledger: str, versions: Iterable[tuple[str, Item | Config]]) -> None:
    now = time.time()
    rows = ((ledger, key, value.spec_hash, now, json.dumps(to_body(value))) for key, value in versions)
    db.executemany("INSERT OR REPLACE INTO accepted VALUES (?, ?, ?, ?, ?)", rows)


def replace_first_accepted(db: Connection, ledger: str, pairs: Iterable[tuple[Item, Item]]) -> None:
    """Puts the second of each pair in the place of the first, where only the first opening accepted that."""
    query = """UPDATE OR REPLACE accepted SET exam = ?2, body = ?3 WHERE ledger = ?1 AND body = ?4
        AND at = (SELECT min(at) FROM accepted WHERE ledger = ?1)"""
    rows = ((ledger, new.spec_hash, json.dumps(to_body(new)), json.dumps(to_body(old))) for old, new in pairs)
    db.executemany(query, rows)


def add_waivers(db: Connection, ledger: str, hashes: Iterable[str]) -> None:
    rows = ((ledger, WAIVER_KEY, each, time.time()) for each in hashes)
    db.executemany("INSERT OR REPLACE INTO accepted VALUES (?, ?, ?, ?, '{}')", rows)


@decoding()
def accepted_versions(db: Connection, ledger: str, key: str) -> dict[str, Body]:
    """The accepted versions of one item by spec hash, newest first."""
    query = "SELECT exam, body FROM accepted WHERE ledger = ? AND key = ? ORDER BY at DESC"
    return {spec_hash: json.loads(body) for spec_hash, body in db.execute(query, (ledger, key))}


@decoding()
def chosen_commands(db: Connection, ledger: str) -> set[tuple[str, str]]:
    """The key and spec hash of each version with a command that was accepted after the first opening."""
    query = (
        "SELECT key, exam, body FROM accepted WHERE ledger = ?1 AND key != ?2"
        " AND at > (SELECT min(at) FROM accepted WHERE ledger = ?1 AND key != ?2)"
    )
    rows = db.execute(query, (ledger, TESTS_KEY))
    return {(key, spec_hash) for key, spec_hash, body in rows if json.loads(body).get("command")}


def is_waived(db: Connection, ledger: str, waiver: str) -> bool:
    query = "SELECT 1 FROM accepted WHERE ledger = ? AND key = ? AND exam = ?"
    return db.execute(query, (ledger, WAIVER_KEY, waiver)).fetchone() is not None
