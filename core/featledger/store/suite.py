"""What the project's whole suite showed at the last commit where auto-verify ran it, for each branch."""

import json

from featledger.model.records import asdict, record
from featledger.store.choices import read_choice, save_choice
from featledger.store.database import Connection, decoding


@record
class BrokenTest:
    name: str  # `FILE::TEST`, or a file that does not load. Empty for a suite that names no tests
    reason: str  # masked
    failed_at: str  # the first commit where we saw it fail
    passed_at: str


@record
class SuiteRecord:
    commit: str  # the last one that was tried
    base: str  # the one that the next is compared with
    command: str = ""
    excused: tuple[str, ...] = ()  # tests that fail, and were not seen to pass on the base either
    broken: tuple[BrokenTest, ...] = ()
    problem: str = ""  # why the last try showed nothing


def read_suite(db: Connection, branch: str) -> SuiteRecord | None:
    if (text := read_choice(db, f"suite {branch}")) is None:
        return None
    with decoding():
        body = json.loads(text)
        body["excused"] = tuple(body["excused"])
        body["broken"] = tuple(BrokenTest(**each) for each in body["broken"])
        return SuiteRecord(**body)


def save_suite(db: Connection, branch: str, record: SuiteRecord) -> None:
    save_choice(db, f"suite {branch}", json.dumps(asdict(record)))
