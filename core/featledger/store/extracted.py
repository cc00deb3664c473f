"""What a person did with extracted candidates, by the keys of their sources."""

import json
from dataclasses import asdict, dataclass, field

from featledger.store.choices import read_choice, save_choice
from featledger.store.database import Connection, decoding


@dataclass(slots=True)
class Extracted:
    kept: dict[str, list[str]] = field(default_factory=dict)  # by the item's key
    dropped: list[str] = field(default_factory=list)


def read_extracted(db: Connection, ledger: str) -> Extracted:
    with decoding():
        return Extracted(**json.loads(read_choice(db, f"extracted {ledger}") or "{}"))


def save_extracted(db: Connection, ledger: str, extracted: Extracted) -> None:
    save_choice(db, f"extracted {ledger}", json.dumps(asdict(extracted)))
