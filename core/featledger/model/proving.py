"""What `prove` found out about each claim."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from featledger.model.grounds import Grounds, Strength
from featledger.model.pictures import Picture
from featledger.model.records import record, replace
from featledger.model.runs import Blame, Report

NO_TEST = "found no test"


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
class Passed:
    """A pass of a command by itself, kept so that taking it needs no second run."""

    summary: str
    seconds: float
    output: str
    code: str  # the fingerprints before and after
    code_after: str
    settings: str  # the spec of the config
    commit: str  # as a run names it
    grounds: Grounds
    artifacts: Path | None = None  # the store's folder with what it left


@record
class Judged:
    key: str
    id: str
    spec_hash: str  # of the item as it was judged
    outcome: Outcome
    command: str | None = None
    strength: Strength | None = None  # None with no command
    why: str = ""  # it may quote a test's failure, masked, so it is never committed
    tests: tuple[Place, ...] = ()  # those that failed come first
    title: str = ""
    blame: Blame | None = None
    settled: bool = True  # False while its controls or its blame are still to come
    is_untried: bool = False  # the machine kept its test from showing anything, and `why` says how
    passed: Passed | None = None
    failing_command: str = ""  # runs one test that failed, which is all that a search for the commit needs
    written: tuple[tuple[str, bytes], ...] = ()  # an agent's test, by path. Only taking puts it in the tree
    fails: bool = False  # that test fails, whether the app or the test is at fault
    queued: bool = False  # it waits for the agent, or for its test to be judged
    needs_eye: bool = False  # the agent answered that only a person can judge it, and `why` says why
    second_turn: str = ""  # the agent's answer about its test that failed, as a sentence
    pictures: tuple[Picture, ...] = ()  # that its check left

    @property
    def lacks_blame(self) -> bool:
        return self.outcome is Outcome.FAILING and self.blame is None

    @property
    def is_sorted(self) -> bool:
        """Whether it has its outcome. For a failing one, the commit that broke it may be still to come."""
        return self.settled or self.outcome is Outcome.FAILING


@record
class Proving:
    items: tuple[Judged, ...] = ()  # in file order
    cancelled: bool = False
    problem: str = ""  # why some or all of the tests gave no result
    setup_command: str = ""  # what would mend that, to run on a person's consent

    def having(self, outcome: Outcome) -> list[Judged]:
        return [each for each in self.items if each.outcome is outcome]

    def after(self, taken: Report) -> "Proving":
        """What remains true: a test that gave no pass as it was taken has proven nothing."""
        whys = {each.key: f"{each.verdict}: {each.line}" for each in taken.results if not each.passed}
        items = (
            replace(each, outcome=Outcome.GUESS, why=f"taken, and then {whys[each.key]}")
            if each.outcome is Outcome.PROVEN and each.key in whys
            else each
            for each in self.items
        )
        return replace(self, items=tuple(items))

    @property
    def all_proven(self) -> bool:
        return not self.cancelled and all(each.outcome is Outcome.PROVEN for each in self.items)
