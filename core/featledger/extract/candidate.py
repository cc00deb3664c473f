"""A draft of a ledger item, and the places in the code that it comes from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from featledger.model.wording import Wording
from featledger.shell.join import join_commands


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


def merge(candidates: Sequence[Candidate]) -> Candidate:
    """One candidate in the first one's words, with the steps, tests and sources of all."""
    commands = list(dict.fromkeys(each.command for each in candidates if each.command))
    return replace(
        candidates[0],
        steps=tuple(dict.fromkeys(step for each in candidates for step in each.steps)),
        command=join_commands(commands) or None,
        sources=tuple(dict.fromkeys(place for each in candidates for place in each.sources)),
        tested=any(each.tested for each in candidates),
        score=max(each.score for each in candidates),
        keys=tuple(dict.fromkeys(key for each in candidates for key in each.keys)),
    )
