"""Findings: what needs a person. Each module makes those of one subject.

To add one, give it a member of `FindingKind` in `model/findings.py`, write a function here that yields it,
and call that function from the one of these that has the data it needs:

- `ledger.ledger_findings`: the ledger alone. `audit` and `doctor` report these too.
- `items.list_findings`: runs and proofs too. Every snapshot pays for these two, so stay linear.
- `work.work_findings`: git too, in the background. `work.committed_findings` is the audit's share of these.

`status`, the workbench and the report then show it with no further change. Describe it in the table of
findings in `docs/reference.md`.
"""
