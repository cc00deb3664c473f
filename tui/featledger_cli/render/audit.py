"""An audit's findings: every error, and the first few warnings of each kind."""

from collections import Counter, defaultdict

from rich.text import Text

from featledger.audit.findings import Audit
from featledger.model.findings import Finding
from featledger.model.runs import Verdict
from featledger.model.text import first_difference, one_line, plural, shorten
from featledger.views.labels import LABELS
from featledger_cli.render.console import badge, console, literal

MOST_WARNINGS = 5
_CHANGE_LENGTH = 160
_CONTEXT = 30


def print_audit(audit: Audit) -> None:
    console.print(literal(one_line(audit.scope), "dim"), soft_wrap=True)
    by_kind = defaultdict(list)
    for finding in audit.findings:
        by_kind[finding.severity, finding.kind].append(finding)
    for (_, kind), findings in by_kind.items():
        shown = findings if findings[0].is_error else findings[:MOST_WARNINGS]
        for finding in shown:
            console.print(_text(finding), soft_wrap=True)
        if more := len(findings) - len(shown):
            console.print(literal(f"  and {more} more {kind}; --json lists them all", "dim"), soft_wrap=True)
    for approval in audit.approvals:
        console.print(literal(f"Honoured {approval}"), soft_wrap=True)
    errors = Counter(finding.is_error for finding in audit.findings)
    total = f"{'Passed' if audit.passed else 'Failed'}: {plural(errors[True], 'error')}"
    total += f", {plural(errors[False], 'warning')}."
    if audit.results:
        passed = sum(result.verdict is Verdict.PASS for result in audit.results)
        total += f" {passed} of {plural(len(audit.results), 'rerun item')} passed."
    else:
        total += " No item was rerun."
    console.print(literal(total, "bold"), soft_wrap=True)


def _text(finding: Finding) -> Text:
    text = badge(LABELS[finding.severity], f"{finding.severity} {finding.kind}")
    if finding.id and not finding.members:
        text.append(f" {one_line(finding.id)}", "bold")
    if finding.commit and finding.commit[:7] not in finding.message:
        text.append(f" in {finding.commit[:7]}", "dim")
    text.append(f"  {one_line(finding.message)}")
    for change in finding.changes:
        old, new = _from_difference(one_line(change.old), one_line(change.new))
        text.append(f"\n    {one_line(change.field)}: {old} → {new}")
    return text


def _from_difference(old: str, new: str) -> list[str]:
    """Both texts from shortly before they differ: cut from the start, they could look the same."""
    same = first_difference(old, new)
    skip = max(0, same - _CONTEXT) if max(len(old), len(new)) > _CHANGE_LENGTH else 0
    return [shorten("…" * bool(skip) + text[skip:], _CHANGE_LENGTH) or "(none)" for text in (old, new)]
