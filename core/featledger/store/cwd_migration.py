"""Carrying approvals and proofs over to the hash that includes an item's `cwd`."""

import json
import sqlite3
from contextlib import suppress
from typing import Any

from featledger.ledger.checks import read_checks
from featledger.ledger.cwd import differing_folders, read_cwd
from featledger.ledger.vocabulary import roles_of
from featledger.model.items import Item, State, digest


def rehash_items_with_cwd(db: sqlite3.Connection) -> None:
    for ledger, key, old, body in db.execute("SELECT ledger, key, exam, body FROM accepted").fetchall():
        # The config's row has no fields, and a damaged row is reported when it is read.
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            _rehash(db, ledger, key, old, json.loads(body))


def _rehash(db: sqlite3.Connection, ledger: str, key: str, old: str, body: dict[str, Any]) -> None:
    roles = roles_of(body["fields"])
    checks = read_checks(body["fields"], roles)
    cwd = read_cwd(body["fields"], roles, checks.command_key)
    several = differing_folders(body["fields"].get(checks.command_key))
    if not (body["command"] and (cwd or several)):
        return
    body |= {"command": checks.command if several else body["command"], "cwd": cwd}
    spec = {name: body[name] for name in ("title", "description", "steps", "command", "cwd")}
    new = Item(0, None, state=State.UNKNOWN, **spec).spec_hash
    db.execute(
        "UPDATE OR REPLACE accepted SET exam = ?, body = ? WHERE ledger = ? AND key = ? AND exam = ?",
        (new, json.dumps(body), ledger, key, old),
    )
    for before, after in ((old, new), (digest("walk", old), digest("walk", new))):
        db.execute("UPDATE runs SET exam = ? WHERE ledger = ? AND exam = ?", (after, ledger, before))
