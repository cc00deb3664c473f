"""What the controls hold against a pass."""

from featledger.model.findings import Finding, FindingKind, Remedy, Severity
from featledger.model.snapshot import Entry
from featledger.model.text import name_some
from featledger.snapshot.findings.builders import about


def held_back(entry: Entry) -> Finding | None:
    """The review of a pass that a control holds back. Accepting it settles every objection."""
    grounds = entry.grounds
    if FindingKind.TEST_CHANGED in entry.objections:
        names = name_some([change.field for change in grounds.changed], 2)
        message = f"Passes only since {names} changed. The accepted version fails: {grounds.reported}"
        advice = "Accept the change if the requirement changed, or restore the tests."
        actions = (Remedy.ACCEPT, Remedy.RESTORE)
        return about(
            entry, FindingKind.TEST_CHANGED, Severity.WARNING, message, advice, actions, grounds.changed
        )
    if FindingKind.HOLLOW in entry.objections:
        advice = "Bind a check that needs the feature, or accept this one if it is meant to pass without."
        message = f"Its check {grounds.why}"
        return about(
            entry, FindingKind.HOLLOW, Severity.WARNING, message, advice, (Remedy.ACCEPT, Remedy.BIND)
        )
    return None
