"""Lint's advice by rule, so that a habit shared by a hundred items takes a few lines."""

from collections.abc import Sequence

from rich.text import Text

from featledger.curate.lint.advice import RULES, Advice, about_ledger
from featledger.model.snapshot import Snapshot
from featledger.model.text import one_line, plural, shorten
from featledger_cli.render.console import console, literal, print_pairs

MOST_ITEMS = 5


def print_advice(found: Sequence[Advice], snapshot: Snapshot, *, in_full: bool) -> None:
    if not found:
        console.print("No findings.")
        return
    titles = {entry.key: entry.item.title for entry in snapshot.entries}
    habits = {} if in_full else about_ledger(found)
    for rule, told in habits.items():
        more = (f" See featledger lint --rule {rule}", "dim")
        console.print(Text.assemble((rule, "bold yellow"), f"  {told}", more), soft_wrap=True)
    if habits:
        console.print()
    for rule, heading in RULES.items():
        if group := [each for each in found if each.rule == rule and (in_full or not each.widespread)]:
            console.print(Text.assemble((rule, "bold yellow"), f"  {heading} ({len(group)})"), soft_wrap=True)
            _print_group(group, titles, len(group) if in_full else MOST_ITEMS)
            console.print()
    total = f"{plural(len(found), 'finding')} on {plural(len({advice.key for advice in found}), 'item')}."
    hint = " To silence one: featledger lint --dismiss ID RULE, or --dismiss-rule RULE"
    console.print(Text.assemble((total, "bold"), (hint, "dim")), soft_wrap=True)


def _print_group(group: Sequence[Advice], titles: dict[str, str], most: int) -> None:
    shown = group[:most]
    one_example = len({advice.example for advice in shown}) == 1
    rows = []
    for advice in shown:
        text = literal(shorten(titles[advice.key], 70))
        text.append(f"\n{one_line(advice.message)}", "dim")
        if not one_example:
            text.append(f"\nBetter: {one_line(advice.example)}")
        rows.append((literal(f"  {shorten(advice.id, 30)}", "bold"), text))
    print_pairs(rows)
    if more := len(group) - len(shown):
        console.print(literal(f"  and {more} more: featledger lint --rule {group[0].rule}", "dim"))
    if one_example:
        print_pairs([(literal("  Better:", "bold"), literal(one_line(shown[0].example)))])
