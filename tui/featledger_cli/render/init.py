"""The plan of `init` as a diff, and what came of it."""

from featledger.agents.setup.changes import Plan
from featledger.model.text import plural
from featledger_cli.render.console import console, literal, print_pairs

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_plan(plan: Plan) -> None:
    rows = []
    for change in plan.changes:
        name = plan.name(change.path)
        for number, line in enumerate(change.diff(name).split("\n")):
            console.print(literal(line, "bold" if number < 2 else _STYLES.get(line[:1], "")), soft_wrap=True)
        console.print()
        if change.action == "wrap" and change.aside:
            name += f" (yours moves to {change.aside.name}, and runs from there)"
        rows.append((literal(change.action, "bold"), literal(name)))
    rows += [(literal("note", "yellow"), literal(note)) for note in plan.notes]
    if rows:
        print_pairs(rows)


def print_outcome(plan: Plan, applied: bool) -> None:
    if not applied:
        console.print("A dry run: nothing was written." if plan.changes else "Nothing to change.")
        return
    kept = " The ledger, the backlog and the journal stay." if plan.uninstalls else ""
    console.print(f"Changed {plural(len(plan.changes), 'file')}.{kept}")
    if plan.still_needed:
        print_pairs([(literal("next", "bold"), literal(step)) for step in plan.still_needed])
