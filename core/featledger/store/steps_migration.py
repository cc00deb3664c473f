"""Carrying approvals and proofs over to the hash that includes step fields known by their words."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from featledger.ledger.checks import read_checks
from featledger.ledger.fields import read_item
from featledger.ledger.reader import parse_ledger
from featledger.ledger.vocabulary import FIELDS, fold, roles_of
from featledger.model.errors import LedgerError
from featledger.model.findings import FindingKind
from featledger.model.items import Item, State, digest

# The config's row has no fields, and a damaged row is reported when it is read.
_UNREADABLE = (AttributeError, KeyError, TypeError, ValueError, LedgerError)
_SPEC = ("title", "description", "steps", "command", "cwd", "doubt", "unsure")


def rehash_items_with_more_steps(db: sqlite3.Connection) -> None:
    seen, moves = _last_seen(db), []
    for ledger, key, old, text in db.execute("SELECT ledger, key, exam, body FROM accepted").fetchall():
        with suppress(*_UNREADABLE):
            body = json.loads(text)
            # Edits of these fields needed no approval, so the version last seen is the accepted one.
            fields = seen.get((ledger, key, old)) or body["fields"]
            if not _new_keys(fields):
                continue
            body |= {"fields": fields, "steps": read_checks(fields, roles_of(fields)).steps}
            spec = {name: body[name] for name in _SPEC if name in body}
            new = Item(0, None, state=State.UNKNOWN, **spec).spec_hash
            db.execute(
                "UPDATE OR REPLACE accepted SET exam = ?, body = ? WHERE ledger = ? AND key = ? AND exam = ?",
                (new, json.dumps(body), ledger, key, old),
            )
            moves.append((ledger, key, old, new))
    for move in moves:
        _move(db, *move)


def _new_keys(fields: Mapping[str, Any]) -> list[str]:
    return [key for key in roles_of(fields).get("steps", ()) if fold(key) not in FIELDS["steps"]]


def _last_seen(db: sqlite3.Connection) -> dict[tuple[str, str, str], Mapping[str, Any]]:
    """The fields of each item, by its ledger, its key and its former hash."""
    seen: dict[tuple[str, str, str], Mapping[str, Any]] = {}
    for ledger, memory, data in db.execute("SELECT ledger, memory, data FROM branches ORDER BY saved"):
        with suppress(*_UNREADABLE):
            for key, place in zip(json.loads(memory)["keys"], parse_ledger(data, ledger).places, strict=True):
                if new := _new_keys(place.fields):
                    former = {name: value for name, value in place.fields.items() if name not in new}
                    seen[ledger, key, read_item(place._replace(fields=former), 0).spec_hash] = place.fields
    return seen


def _move(db: sqlite3.Connection, ledger: str, key: str, old: str, new: str) -> None:
    waived = [(FindingKind.HOLLOW, "")]
    query = "SELECT DISTINCT grounds FROM runs WHERE ledger = ? AND key = ? AND exam = ? AND grounds != ''"
    for (text,) in db.execute(query, (ledger, key, old)).fetchall():
        with suppress(*_UNREADABLE):
            grounds = json.loads(text)
            waived.append((FindingKind.TEST_CHANGED, f"\0{grounds['tests']}\0{grounds['accepted']}"))
    for kind, rest in waived:
        db.execute(
            "UPDATE OR REPLACE accepted SET exam = ? WHERE ledger = ? AND key = 'waiver' AND exam = ?",
            (digest(kind, new + rest), ledger, digest(kind, old + rest)),
        )
    for before, after in ((old, new), (digest("walk", old), digest("walk", new))):
        db.execute(
            "UPDATE runs SET exam = ? WHERE ledger = ? AND key = ? AND exam = ?", (after, ledger, key, before)
        )
    db.execute(
        "UPDATE branches SET memory = replace(memory, ?1, ?2) WHERE ledger = ?3 AND instr(memory, ?1)",
        (old, new, ledger),
    )
