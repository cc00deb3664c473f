"""What a person does with candidates: keep and drop."""

from collections.abc import Sequence

from featledger.extract.candidate import Candidate
from featledger.gate.candidates import adopt, turn_down
from featledger.gate.edits import create_ledger
from featledger.gate.permissions import require_person
from featledger.model.errors import Refused
from featledger.model.snapshot import Entry
from featledger.project import Project


def save(project: Project, kept: Sequence[Candidate], dropped: Sequence[Candidate]) -> list[Entry]:
    """Saves both decisions, starting a ledger if need be. Drops go first, as they are safe to repeat."""
    require_person("keep or drop a candidate")
    if not project.ledger.exists():
        if not kept:
            raise Refused("Keep at least one to start the ledger. Drops are saved along with it.")
        create_ledger(project.ledger.parent)
    drop(project, dropped)
    return keep(project, kept)


def keep(project: Project, candidates: Sequence[Candidate]) -> list[Entry]:
    """Adds candidates to the ledger. To reword one, `dataclasses.replace` its texts and keep its keys."""
    return adopt(project, [(each.wording(), each.keys) for each in candidates]) if candidates else []


def drop(project: Project, candidates: Sequence[Candidate]) -> None:
    """Turns candidates down, so that later runs do not offer them again."""
    if candidates:
        turn_down(project, (key for each in candidates for key in each.keys))
