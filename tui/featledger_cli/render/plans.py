"""A draft ledger, with what a person should know before confirming it."""

from collections.abc import Sequence

from rich.text import Text

from featledger.model.plans import DraftLedger, Proposed
from featledger.model.steps import numbered
from featledger.model.text import one_line, plural
from featledger_cli.render.console import console, literal, print_pairs


def print_draft(draft: DraftLedger) -> None:
    items, remarks = draft.proposal
    if items:
        print_pairs([(literal(f"new {item.place}", "bold"), _item(item)) for item in items])
    if draft.plan:
        _section("The planner says", [("", draft.plan)])
    _section("Advice", [("-", remark.line) for remark in remarks if remark.kind == "lint"])
    _section("Not taken as proposed", [("-", remark.line) for remark in remarks if remark.kind != "lint"])
    _section("No item covers", [(f"line {part.line}", part.text) for part in draft.uncovered])
    covered = f"{len(draft.parts) - len(draft.uncovered)} of {plural(len(draft.parts), 'part')}"
    basis = "going by shared words" if draft.by_wording else "says the planner"
    console.print(f"\n{plural(len(items), 'new item')}. The text has {covered} covered, {basis}.")


def _item(item: Proposed) -> Text:
    wording, needs = item.wording, ", ".join(item.needs)
    lines = [literal(one_line(wording.description), "bold")]
    if facts := "; ".join(filter(None, (wording.category, needs and f"after {needs}"))):
        lines.append(literal(one_line(facts), "dim"))
    lines += [literal(f"{number}. {step}") for number, step in numbered(wording.steps)]
    if wording.command:
        lines.append(literal(f"$ {wording.command}"))
    return Text("\n").join(lines)


def _section(heading: str, rows: Sequence[tuple[str, str]]) -> None:
    if rows:
        console.print(literal(f"\n{heading}", "bold"))
        print_pairs([(literal(label, "dim"), literal(text)) for label, text in rows])
