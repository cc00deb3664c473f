"""The snapshot of a project whose ledger does not exist yet."""

from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import GateStatus, Snapshot, Vcr
from featledger.project import Project


def blank_snapshot(project: Project) -> Snapshot:
    return Snapshot(
        root=project.root,
        ledger=project.ledger,
        other_ledgers=(),
        head=project.head(),
        config=project.read_config(),
        entries=(),
        counts=dict.fromkeys(State, 0),
        proofs=dict.fromkeys(Proof, 0),
        vcr=Vcr(0, 0),
        gate=GateStatus(open=True),
        next=None,
        findings=(),
        checked=False,
    )
