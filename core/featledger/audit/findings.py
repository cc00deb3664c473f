"""What an audit finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from featledger.model.excerpts import name_some
from featledger.model.findings import Change, Severity
from featledger.model.items import Item
from featledger.model.runs import Result

# What `--allow` takes. An audit that was cancelled cannot be allowed to pass.
KINDS = (
    *("rerun_failed", "check_failed", "reworded_on_pass", "removed", "unparsable", "deleted"),
    *("reworded", "deprecated", "regression", "born_passing", "mass_pass", "put_back", "replaced", "renamed"),
    *("check_changed", "bad_config", "no_base", "shallow", "uncommitted", "no_command", "own_command"),
    *("missing_status", "unknown_status", "missing_id", "duplicate_id", "wrong_type", "dangling_dependency"),
    *("disagreement", "multi_active", "cannot_fail"),
    *("no_evidence", "unknown_commit", "wrong_counts", "dependency_cycle", "out_of_scope", "large_diff"),
    *("test_deleted", "test_skipped", "test_changed"),
)


@dataclass(frozen=True, slots=True)
class AuditFinding:
    kind: str
    message: str
    severity: Severity = Severity.WARNING
    id: str | None = None  # None for several items or the whole list
    commit: str | None = None
    changes: tuple[Change, ...] = ()
    ids: tuple[str, ...] = ()  # of all the items that a grouped finding stands for
    position: int | None = None  # of its first item, in the audited ledger
    line: int | None = None

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR


@dataclass(frozen=True, slots=True)
class Audit:
    ledger: str  # its path from the root
    base: str | None
    scope: str  # a sentence: what was compared with what
    findings: tuple[AuditFinding, ...]  # errors first
    results: tuple[Result, ...] = ()

    @property
    def passed(self) -> bool:
        return not any(finding.is_error for finding in self.findings)


def grouped(kind: str, what: str, items: Sequence[Item], advice: str = "") -> list[AuditFinding]:
    """One warning for all of these items, and none if there are none."""
    if not items:
        return []
    ids = tuple(item.id for item in items)
    message = f"{what}: {name_some(ids)}. {advice}".strip()
    only = ids[0] if len(ids) == 1 else None
    return [AuditFinding(kind, message, id=only, ids=ids, position=items[0].position)]
