"""The summary: the bar, claims against proof, the gate, and the findings."""

import os

from rich.text import Text

from featledger.model.findings import one_row_per_cause
from featledger.model.runs import Proof
from featledger.model.snapshot import Snapshot
from featledger.model.text import one_line, shorten
from featledger.views.figure import bar_cells, figure, tally
from featledger.views.labels import LABELS, STANDINGS, unchecked_claims
from featledger_cli.render.console import badge, console, finding_text, literal, print_pairs
from featledger_cli.render.styles import style_of

MOST_FINDINGS = 10
_BAR_WIDTH = 40
_ABOUT_CLAIMS = "`featledger prove` finds and runs the tests behind the claims."
_ABOUT_THE_REST = (
    "`featledger prove` says what each other claim lacks, and `prove --write` has its test written."
)


def print_status(snapshot: Snapshot) -> None:
    standings = tally(snapshot)
    console.print(_place(snapshot), soft_wrap=True)
    console.print(Text.assemble((str(figure(snapshot)), "bold"), "  ", _bar(standings)))
    console.print(Text("   ").join(_count(word, count) for word, count in standings.items()))
    console.print()
    print_pairs([(literal(label, "dim"), text) for label, text in _facts(snapshot)])
    findings = one_row_per_cause(snapshot.findings)
    if findings:
        console.print(literal(f"\nFindings ({len(findings)})", "bold"))
        worst = findings[:MOST_FINDINGS]
        labels = [(LABELS[each.severity], finding_text(each, with_id=True)) for each in worst]
        print_pairs([(literal(label.symbol, style_of(label)), text) for label, text in labels])
    if (more := len(findings) - MOST_FINDINGS) > 0:
        console.print(literal(f"and {more} more: the workbench and `status --json` list them all.", "dim"))
    if snapshot.proofs[Proof.CLAIMED]:
        has_begun = any(entry.last_run for entry in snapshot.entries)
        console.print(literal(f"\n{_ABOUT_THE_REST if has_begun else _ABOUT_CLAIMS}", "dim"))


def _place(snapshot: Snapshot) -> Text:
    head = snapshot.head
    return Text.assemble(
        (one_line(snapshot.root.name), "bold"),
        f"  {one_line(os.path.relpath(snapshot.ledger, snapshot.root))}  ",
        (one_line(f"{head.branch or ''} {(head.commit or '')[:7]}"), "dim"),
    )


def _bar(standings: dict[str, int]) -> Text:
    shares = bar_cells(standings, _BAR_WIDTH)
    return Text.assemble(*((STANDINGS[word].stroke * n, style_of(LABELS[word])) for word, n in shares))


def _count(word: str, count: int) -> Text:
    return Text.assemble(badge(LABELS[word]), (f" {count}", "bold"))


def _facts(snapshot: Snapshot) -> list[tuple[str, Text]]:
    vcr = literal(snapshot.vcr.ratio, "bold").append(snapshot.vcr.caveat, "not bold yellow")
    vcr.append("  started items are proven: the verified completion rate (VCR)", "not bold dim")
    if claims := unchecked_claims(snapshot):
        vcr.append(f"\n{claims}", "yellow")
    facts, gate = [("Progress", vcr)], snapshot.gate
    if not gate.open:
        facts.append(("New work", literal(f"must wait, as the gate is closed: {gate.reason}. {gate.advice}")))
    if entry := snapshot.next:
        facts.append(
            ("Next", literal(one_line(entry.id), "bold").append(f"  {shorten(entry.item.title, 140)}"))
        )
    if others := [os.path.relpath(path, snapshot.root) for path in snapshot.other_ledgers]:
        facts.append(("Also", literal(f"{', '.join(others)} (open one with --ledger)")))
    return facts
