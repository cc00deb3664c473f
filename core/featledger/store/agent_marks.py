"""What agents did for items. All branches share it, so it still holds once a job's branch is merged."""

import json

from featledger.model.records import asdict, field, mutable_record
from featledger.store.choices import read_choice, save_choice
from featledger.store.database import Connection, decoding


@mutable_record
class AgentMarks:
    """Each by the item's key. Stored as JSON: add fields freely, rename none."""

    written: dict[str, str] = field(default_factory=dict)  # the command of the test that an agent wrote
    built: dict[str, tuple[float, str]] = field(default_factory=dict)  # when, and why it needs an eye


def read_agent_marks(db: Connection, ledger: str) -> AgentMarks:
    with decoding():
        return AgentMarks(**json.loads(read_choice(db, f"agent marks {ledger}") or "{}"))


def save_agent_marks(db: Connection, ledger: str, marks: AgentMarks) -> None:
    save_choice(db, f"agent marks {ledger}", json.dumps(asdict(marks)))
