"""A person's standing answers. They live here because an agent may edit the config."""

import json
from collections.abc import Iterable
from typing import Literal

from featledger.model.records import asdict, field, mutable_record
from featledger.store.database import RECREATED, Connection, decoding

# What may run with nobody at the keys: accepted commands, and the project's own tests.
Consent = Literal["auto_check", "auto_tests"]
EVERY_ITEM = "*"  # in place of a key, for a rule that is dismissed for the whole project


def read_choice(db: Connection, name: str) -> str | None:
    row = db.execute("SELECT value FROM choices WHERE name = ?", (name,)).fetchone()
    return None if row is None else str(row[0])


def save_choice(db: Connection, name: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO choices VALUES (?, ?)", (name, value))


def forget_choice(db: Connection, name: str) -> None:
    db.execute("DELETE FROM choices WHERE name = ?", (name,))


def read_recreation(db: Connection) -> str | None:
    """When this store took the place of a lost one, unless a person has accepted that."""
    return read_choice(db, RECREATED)


def forget_recreation(db: Connection) -> None:
    forget_choice(db, RECREATED)


def read_consent(db: Connection, name: Consent) -> bool | None:
    answer = read_choice(db, name)
    return None if answer is None else answer == "on"


def save_consent(db: Connection, name: Consent, on: bool) -> None:
    save_choice(db, name, "on" if on else "off")


def read_tracker_consent(db: Connection, address: str) -> bool:
    return read_choice(db, f"writes to {address}") == "on"


def save_tracker_consent(db: Connection, address: str) -> None:
    save_choice(db, f"writes to {address}", "on")


def read_rights(db: Connection) -> list[str]:
    """What a person has allowed a job's agents to do."""
    return (read_choice(db, "job rights") or "").split()


def save_rights(db: Connection, rights: Iterable[str]) -> None:
    save_choice(db, "job rights", " ".join(sorted({*read_rights(db), *rights})))


def read_looked(db: Connection, ledger: str) -> float | None:
    answer = read_choice(db, f"looked {ledger}")
    with decoding():
        return None if answer is None else float(answer)


def save_looked(db: Connection, ledger: str, time: float) -> None:
    save_choice(db, f"looked {ledger}", repr(time))


def read_dismissed(db: Connection, ledger: str) -> set[tuple[str, str]]:
    """The lint findings that a person waved away, each as its item's key and its rule."""
    with decoding():
        return {(key, rule) for key, rule in json.loads(read_choice(db, f"dismissed {ledger}") or "[]")}


def save_dismissed(db: Connection, ledger: str, key: str, rule: str) -> None:
    save_choice(db, f"dismissed {ledger}", json.dumps(sorted(read_dismissed(db, ledger) | {(key, rule)})))


@mutable_record
class Extracted:
    """What a person did with extracted candidates, by the keys of their sources."""

    kept: dict[str, list[str]] = field(default_factory=dict)  # by the item's key
    dropped: list[str] = field(default_factory=list)


def read_extracted(db: Connection, ledger: str) -> Extracted:
    with decoding():
        return Extracted(**json.loads(read_choice(db, f"extracted {ledger}") or "{}"))


def save_extracted(db: Connection, ledger: str, extracted: Extracted) -> None:
    save_choice(db, f"extracted {ledger}", json.dumps(asdict(extracted)))
