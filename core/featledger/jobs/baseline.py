"""How the items stood at some moment, so that what an agent has done to them since can be told."""

from typing import TypedDict

from featledger.gate import jobs
from featledger.model.findings import Finding
from featledger.model.items import State, digest
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project


class Standing(TypedDict):
    states: dict[str, str]
    regressed: list[str]
    reviews: list[str]


def standing_of(snapshot: Snapshot) -> Standing:
    return {
        "states": {entry.key: entry.state.value for entry in snapshot.entries},
        "regressed": [entry.key for entry in snapshot.entries if entry.proof is Proof.REGRESSED],
        "reviews": [_named(review) for review in snapshot.reviews],
    }


def new_reviews(before: Standing, snapshot: Snapshot) -> list[Finding]:
    known = set(before["reviews"])
    return [review for review in snapshot.reviews if _named(review) not in known]


def moved_to(state: State, before: Standing, snapshot: Snapshot) -> list[Entry]:
    return [entry for entry in snapshot.entries if entry.state is state != before["states"].get(entry.key)]


def move_back(project: Project, before: Standing, entries: list[Entry]) -> None:
    states = {entry.key: State(before["states"].get(entry.key, State.NOT_STARTED)) for entry in entries}
    # One that was passing has to earn that again, in the next sweep.
    fallen = [key for key, state in states.items() if state is State.PASSING]
    if states:
        jobs.take_back(
            project, states | dict.fromkeys(fallen, State.FAILING), [*before["regressed"], *fallen]
        )


def _named(review: Finding) -> str:
    return digest(review.key or "", review.kind, repr(review.changes))
