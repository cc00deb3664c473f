"""An audit's outcome. In its findings, `members` are ids, since an audit has no keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from featledger.model.approvals import Approval
from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.items import Item
from featledger.model.runs import Result
from featledger.model.text import name_some

ALLOWABLE = tuple(takewhile(lambda kind: kind is not FindingKind.CANCELLED, FindingKind))


@dataclass(frozen=True, slots=True)
class Audit:
    ledger: str  # its path from the root
    base: str | None
    scope: str  # a sentence: what was compared with what
    findings: tuple[Finding, ...]  # errors first
    results: tuple[Result, ...] = ()
    approvals: tuple[Approval, ...] = ()  # those that let an error through

    @property
    def passed(self) -> bool:
        return not any(finding.is_error for finding in self.findings)


def grouped(kind: FindingKind, what: str, items: Sequence[Item], advice: str = "") -> list[Finding]:
    """One warning for all of these items, and none if there are none."""
    if not items:
        return []
    ids = tuple(item.id for item in items)
    message = f"{what}: {name_some(ids)}. {advice}".strip()
    only = ids[0] if len(ids) == 1 else None
    return [Finding(kind, Severity.WARNING, message, id=only, members=ids, position=items[0].position)]
