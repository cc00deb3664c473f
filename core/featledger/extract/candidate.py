"""A draft of a ledger item, and the places in the code that it comes from."""

from dataclasses import dataclass
from typing import NamedTuple

from featledger.model.wording import Wording


class SourceLine(NamedTuple):
    file: str  # relative to the root
    line: int  # from 1


@dataclass(frozen=True, slots=True)
class Candidate:
    description: str
    category: str  # public, user, admin, functional or technical
    steps: tuple[str, ...]
    command: str | None
    sources: tuple[SourceLine, ...]  # the chief one first, tests last
    tested: bool
    score: float  # an order, not a probability
    keys: tuple[str, ...] = ()  # name its finds in a way that outlasts moved lines

    def wording(self) -> Wording:
        return Wording(
            description=self.description, steps=self.steps, category=self.category, command=self.command or ""
        )
