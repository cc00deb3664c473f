"""The public Python interface. Every other module is internal.

Its records are copies of ours with fewer fields, so that the inside stays free to change.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from featledger.gate.transitions import block, claim, start, unblock
from featledger.gate.verification import verify, verify_all
from featledger.model import runs
from featledger.model.errors import FeatledgerError, NothingToRun, Refused
from featledger.model.grounds import Strength
from featledger.model.items import State
from featledger.model.proving import Outcome
from featledger.model.runs import Proof, Verdict
from featledger.model.snapshot import Entry
from featledger.project import open_project
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.summary import with_not_built

__all__ = [
    "Claim",
    "FeatledgerError",
    "Item",
    "Ledger",
    "NothingToRun",
    "Outcome",
    "Proof",
    "Refused",
    "Result",
    "State",
    "Status",
    "Strength",
    "Verdict",
]


@dataclass(frozen=True, kw_only=True)
class Item:
    id: str
    key: str
    description: str
    steps: tuple[str, ...]
    category: str
    state: State
    proof: Proof
    command: str | None
    strength: Strength | None
    not_built: str | None = None  # the evidence that this claim was never built
    leased_to: tuple[int, int] | None = None  # the job and the worker that have it in hand


@dataclass(frozen=True, kw_only=True)
class Status:
    total: int
    counts: Mapping[State, int]
    proofs: Mapping[Proof, int]
    proven: int
    activated: int
    not_rechecked: int
    gate_open: bool
    gate_reason: str | None


@dataclass(frozen=True, kw_only=True)
class Result:
    id: str
    verdict: Verdict
    summary: str
    objections: tuple[str, ...] = ()  # what holds a pass back: "test_changed", "hollow"

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASS and not self.objections


@dataclass(frozen=True, kw_only=True)
class Claim:
    id: str
    outcome: Outcome
    command: str | None
    strength: Strength | None
    why: str


class Ledger:
    """The ledger found from `folder`, or the one at `path`. Every call reads it afresh."""

    def __init__(
        self,
        folder: str | os.PathLike[str] = ".",
        *,
        path: str | os.PathLike[str] | None = None,
        read_only: bool = False,
    ) -> None:
        named = None if path is None else Path(path)
        self._project = open_project(Path(folder).absolute(), ledger=named, read_only=read_only)

    def status(self) -> Status:
        snapshot = take_snapshot(self._project)
        return Status(
            total=len(snapshot.entries),
            counts=dict(snapshot.counts),
            proofs=dict(snapshot.proofs),
            proven=snapshot.vcr.proven,
            activated=snapshot.vcr.activated,
            not_rechecked=snapshot.vcr.not_rechecked,
            gate_open=snapshot.gate.open,
            gate_reason=snapshot.gate.reason,
        )

    def items(self) -> list[Item]:
        """In file order."""
        return [_item(entry) for entry in with_not_built(self._project, take_snapshot(self._project)).entries]

    def item(self, id: str | int) -> Item:
        """By its id, its position as `@N`, or its key."""
        return _item(with_not_built(self._project, take_snapshot(self._project)).find(str(id)))

    def next(self) -> Item | None:
        """The active item, else the first that `start` would allow."""
        entry = take_snapshot(self._project).next
        return _item(entry) if entry else None

    def start(self, id: str | int) -> Item:
        return _item(start(self._project, str(id)))

    def block(self, id: str | int, reason: str) -> Item:
        return _item(block(self._project, str(id), reason))

    def unblock(self, id: str | int) -> Item:
        return _item(unblock(self._project, str(id)))

    def claim(self, id: str | int, note: str) -> Item:
        """For an item that has no command: passing, and unproven."""
        return _item(claim(self._project, str(id), note))

    def verify(self, id: str | int) -> Result:
        """Runs the item's command. A check that does not pass is a result, not an error."""
        (result,) = verify(self._project, str(id)).results
        return _result(result)

    def verify_all(self, *, force: bool = False) -> list[Result]:
        """Verifies each passing or regressed item that has a command. `force` reuses no stored answer."""
        report = verify_all(self._project, force=force)
        return [_result(result) for result in report.results]

    def prove(self, *ids: str | int, take: bool = False) -> list[Claim]:
        """Judges these claims, or all that lack proof. `take` binds and records the proven."""
        from featledger.proving import prove, record  # they load the parsers

        found = prove.prove(self._project, list(map(str, ids)), blame=False)
        if take:
            record.take(self._project, found.having(Outcome.PROVEN))
        return [
            Claim(
                id=each.id, outcome=each.outcome, command=each.command, strength=each.strength, why=each.why
            )
            for each in found.items
        ]


def _item(entry: Entry) -> Item:
    return Item(
        id=entry.id,
        key=entry.key,
        description=entry.item.description,
        steps=entry.item.steps,
        category=entry.item.category,
        state=entry.state,
        proof=entry.proof,
        command=entry.item.command,
        strength=entry.strength,
        not_built=entry.not_built or None,
        leased_to=(entry.holder.job, entry.holder.worker) if entry.holder else None,
    )


def _result(result: runs.Result) -> Result:
    return Result(id=result.id, verdict=result.verdict, summary=result.line, objections=result.objections)
