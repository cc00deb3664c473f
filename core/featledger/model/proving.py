"""What `prove` found out about each claim."""

from enum import StrEnum
from typing import NamedTuple

from featledger.model.grounds import Strength
from featledger.model.records import record
from featledger.model.runs import Blame


class Outcome(StrEnum):
    PROVEN = "proven"  # its test passes by itself, and fails without this item's own code
    FAILING = "failing"  # a test that is tied to it fails
    GUESS = "guess"  # a likely test that could not be tied to it
    NOT_BUILT = "not_built"
    NO_TEST = "no_test"


class Place(NamedTuple):
    """Where a test is written."""

    file: str  # relative to the root
    line: int  # from 1
    name: str


@record
class Judged:
    key: str
    id: str
    spec_hash: str  # of the item as it was judged
    outcome: Outcome
    command: str | None = None
    strength: Strength | None = None  # None with no command
    why: str = ""  # it may quote a test's failure, masked, so it is never committed
    tests: tuple[Place, ...] = ()
    blame: Blame | None = None
    settled: bool = True  # False while its controls or its blame are still to come
