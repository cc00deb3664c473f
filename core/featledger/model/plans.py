"""What a planner proposed, and what became of it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from featledger.model.text import shorten
from featledger.model.wording import Wording

RemarkKind = Literal["left_out", "duplicate", "dependency", "command", "revised", "lint"]


class Proposed(NamedTuple):
    place: int  # in the planner's list, from 1
    wording: Wording  # its dependencies are ids of the ledger
    after: tuple[int, ...] = ()  # the places of the new items that it needs

    @property
    def needs(self) -> list[str]:
        return [*self.wording.dependencies, *(f"new {place}" for place in self.after)]


class Remark(NamedTuple):
    """Why a proposed item is not taken as it stands, or advice on it."""

    kind: RemarkKind
    description: str
    message: str

    @property
    def line(self) -> str:
        return f"“{shorten(self.description, 200)}” {self.message}"


class Proposal(NamedTuple):
    items: list[Proposed]  # each after those that it needs
    remarks: list[Remark]


class Part(NamedTuple):
    """A sentence, list entry or table row of a requirements text."""

    number: int
    line: int
    text: str


@dataclass(frozen=True, slots=True)
class DraftLedger:
    plan: str  # the planner's words
    proposal: Proposal
    parts: list[Part]
    uncovered: list[Part]
    by_wording: bool  # whether some of the coverage is a guess from shared words
    problem: str = ""  # why the planner's second turn was of no use
    is_kept: bool = False  # from an earlier run
