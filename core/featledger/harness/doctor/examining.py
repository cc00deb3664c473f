"""Is this project set up so that an agent can do well? It writes nothing, and runs nothing but git."""

from pathlib import Path

from featledger.curate.folder import Folder
from featledger.harness.doctor.diagnosis import Diagnosis
from featledger.harness.doctor.instructions import examine_instructions
from featledger.snapshot import Project


def examine(where: Project | Path) -> Diagnosis:
    root = where.root if isinstance(where, Project) else Folder.around(where).root
    return Diagnosis(tuple(examine_instructions(root)))
