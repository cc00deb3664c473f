"""Judge a branch's ledger from git alone. It never touches the store, and writes nothing in the project."""

from featledger.harness.audit.auditing import audit
from featledger.harness.audit.findings import KINDS, Audit, AuditFinding
from featledger.harness.audit.rerun import Rerun

__all__ = ["KINDS", "Audit", "AuditFinding", "Rerun", "audit"]
