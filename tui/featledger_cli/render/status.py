"""The summary: the bar, claims against proof, the gate, and what needs attention."""

import os
from collections import Counter

from rich.text import Text

from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Snapshot
from featledger.model.text import one_line, shorten
from featledger_cli.render.console import badge, console, finding_text, literal, print_pairs
from featledger_cli.render.styles import look

MOST_FINDINGS = 10
_BAR_WIDTH = 40
_ABOUT_CLAIMS = "`featledger report` adds what the history shows; `bind --suggest` finds tests."
# Best first. The strokes tell proof from claim where there is no colour.
_STROKES = {
    "verified": "━",
    "attested": "━",
    "stale": "━",
    "unreviewed": "╍",
    "flaky": "╍",
    "claimed": "╍",
    "regressed": "╍",
}
_ORDER = [*_STROKES, "failing", "active", "blocked", "not_started", "unknown", "deprecated"]


def print_status(snapshot: Snapshot) -> None:
    tally = Counter(entry.standing for entry in snapshot.entries)
    standings = {word: tally[word] for word in _ORDER if tally[word]}
    console.print(_place(snapshot), soft_wrap=True)
    passing = f"{snapshot.counts[State.PASSING]} of {len(snapshot.entries)} marked passing"
    console.print(Text.assemble(_bar(standings), passing))
    console.print(Text("   ").join(_count(word, count) for word, count in standings.items()))
    console.print()
    print_pairs([(literal(label, "dim"), text) for label, text in _facts(snapshot)])
    if snapshot.findings:
        console.print(literal(f"\nAttention ({len(snapshot.findings)})", "bold"))
        worst = snapshot.findings[:MOST_FINDINGS]
        print_pairs([(literal(*look(each.severity)), finding_text(each, with_id=True)) for each in worst])
    if (more := len(snapshot.findings) - MOST_FINDINGS) > 0:
        console.print(literal(f"and {more} more: the workbench and `status --json` list them all.", "dim"))
    if snapshot.proofs[Proof.CLAIMED]:
        console.print(literal(f"\n{_ABOUT_CLAIMS}", "dim"))


def _place(snapshot: Snapshot) -> Text:
    head = snapshot.head
    return Text.assemble(
        (one_line(snapshot.root.name), "bold"),
        f"  {one_line(os.path.relpath(snapshot.ledger, snapshot.root))}  ",
        (one_line(f"{head.branch or ''} {(head.commit or '')[:7]}"), "dim"),
    )


def _bar(standings: dict[str, int]) -> Text:
    bar, total, counted = Text(), sum(standings.values()), 0
    for word, count in standings.items():
        counted += count
        # One regression among a thousand items still gets a cell.
        cells = max(1, round(_BAR_WIDTH * counted / total) - len(bar))
        bar.append(_STROKES.get(word, "─") * cells, look(word)[1])
    return bar.append("  ") if standings else bar


def _count(word: str, count: int) -> Text:
    return Text.assemble(badge(word), (f" {count}", "bold"))


def _facts(snapshot: Snapshot) -> list[tuple[str, Text]]:
    vcr = literal(str(snapshot.vcr), "bold").append("  proven / activated", "dim")
    if (claimed := snapshot.proofs[Proof.CLAIMED]) and not snapshot.checked:
        vcr.append(f"\n{claimed} claimed, none checked", "yellow")
    gate = snapshot.gate
    facts = [
        ("VCR", vcr),
        ("Gate", literal("open" if gate.open else f"closed: {gate.reason}. {gate.advice}")),
    ]
    if entry := snapshot.next:
        facts.append(
            ("Next", literal(one_line(entry.id), "bold").append(f"  {shorten(entry.item.title, 140)}"))
        )
    if others := [os.path.relpath(path, snapshot.root) for path in snapshot.other_ledgers]:
        facts.append(("Also", literal(f"{', '.join(others)} (open one with --ledger)")))
    return facts
