"""Is this project set up so that an agent can do well? It writes nothing, and runs nothing but git."""

from collections.abc import Iterator
from pathlib import Path

from featledger.agents.doctor.diagnosis import Check, CheckGroup, Diagnosis, Grade
from featledger.agents.doctor.hooks import examine_hooks
from featledger.agents.doctor.instructions import examine_instructions
from featledger.audit.schema import check_schema
from featledger.config.loader import read_config
from featledger.model.errors import ConfigError, LedgerError, LedgerNotFound, SeveralLedgers
from featledger.model.findings import FindingKind
from featledger.model.rules import is_unbound
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, list_ids
from featledger.model.text import plural
from featledger.project import Project, new_project, open_project
from featledger.snapshot.findings.ledger import ledger_findings

# These stop the gate or fake a pass. A ledger works with any of the others.
_RED = (FindingKind.DUPLICATE_ID, FindingKind.DEPENDENCY_CYCLE, FindingKind.CANNOT_FAIL)
_ADVICE = {
    FindingKind.MISSING_STATUS: "Give each a status.",
    FindingKind.UNKNOWN_STATUS: "Use a word that the other items use.",
    FindingKind.MISSING_ID: "Give each an id.",
    FindingKind.DUPLICATE_ID: "Give each its own id.",
    FindingKind.WRONG_TYPE: "Write it as text, or as the other items do.",
    FindingKind.DANGLING_DEPENDENCY: "Correct the name, or take it out.",
    FindingKind.DISAGREEMENT: "The word counts. The next pass or failure mends both.",
    FindingKind.MULTI_ACTIVE: "Finish or block all but one.",
    FindingKind.CANNOT_FAIL: "Bind a command that fails when the feature is broken.",
}


def examine(where: Project | Path) -> Diagnosis:
    """Runs the doctor's checks on a project or any folder. It needs no ledger and no git."""
    absent = Check("shape", Grade.ADVICE, "No ledger found.", LedgerNotFound.hint)
    try:
        project = where if isinstance(where, Project) else open_project(where, read_only=True)
    except LedgerNotFound as error:
        assert isinstance(where, Path)
        project = new_project(where)
        if isinstance(error, SeveralLedgers):
            absent = Check("shape", Grade.SKIPPED, error.message)
    if project.ledger.exists():
        ledger = CheckGroup(f"Ledger: {project.name}", tuple(check_shape(project)))
    else:
        ledger = CheckGroup("Ledger", (absent,))
    here = project.root if isinstance(where, Project) else where.resolve()
    return Diagnosis((*examine_instructions(project.root, here), ledger, *examine_hooks(project)))


def check_shape(project: Project) -> Iterator[Check]:
    try:
        yield from _ledger(project)
    except LedgerError as error:
        yield Check("shape", Grade.RED, error.message, "Nothing can be verified until it is mended.")
    try:
        read_config(project.root)
    except ConfigError as error:
        yield Check("config", Grade.RED, error.message, "Nothing can be verified until it is mended.")


def _ledger(project: Project) -> Iterator[Check]:
    ledger = project.read_ledger()
    entries = [Entry(item, str(item.position), item.state, Proof.NONE) for item in ledger.items]
    faults = [(each.kind, each.message, _ADVICE.get(each.kind, "")) for each in check_schema(ledger.items)]
    faults += [(each.kind, each.message, each.advice) for each in ledger_findings(ledger, entries)]
    for kind, message, advice in faults:
        yield Check("shape", Grade.RED if kind in _RED else Grade.ADVICE, message, advice)
    if not faults:
        yield Check("shape", Grade.GOOD, f"{plural(len(entries), 'item')}, well formed.")
    if unbound := list(filter(is_unbound, entries)):
        reason = f"{plural(len(unbound), 'item')} with no command to run: {list_ids(unbound)}."
        yield Check("commands", Grade.ADVICE, reason, "`featledger bind --suggest` looks for tests that fit.")
