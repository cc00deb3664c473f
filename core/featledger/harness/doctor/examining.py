"""Is this project set up so that an agent can do well? It writes nothing, and runs nothing but git."""

from pathlib import Path

from featledger.harness.doctor.diagnosis import Check, Diagnosis, Grade, Part
from featledger.harness.doctor.hooks import examine_hooks
from featledger.harness.doctor.instructions import examine_instructions
from featledger.harness.doctor.shape import check_shape
from featledger.model.errors import LedgerNotFound, SeveralLedgers
from featledger.snapshot import Project, open_project
from featledger.snapshot.project import new_project


def examine(where: Project | Path) -> Diagnosis:
    """A project, or any folder: it need have no ledger and no git."""
    absent = Check("shape", Grade.ADVICE, "There is no ledger.", "`featledger init` creates one.")
    try:
        project = where if isinstance(where, Project) else open_project(where, read_only=True)
    except LedgerNotFound as error:
        assert isinstance(where, Path)
        project = new_project(where)
        if isinstance(error, SeveralLedgers):
            absent = Check("shape", Grade.SKIPPED, error.message)
    if project.ledger.exists():
        ledger = Part(f"Ledger: {project.name}", tuple(check_shape(project)))
    else:
        ledger = Part("Ledger", (absent,))
    here = project.root if isinstance(where, Project) else where.resolve()
    return Diagnosis((*examine_instructions(project.root, here), ledger, *examine_hooks(project)))
