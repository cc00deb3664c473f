"""What checks showed: a line for each, and the totals of a sweep."""

from contextlib import suppress

from rich.text import Text

from featledger.model.runs import Report, Result
from featledger.model.text import name_some, one_line, plural
from featledger.views.labels import label_outcome
from featledger.views.outcomes import beyond_verdict, sweep_totals
from featledger_cli.render.console import badge, console, literal
from featledger_cli.render.styles import style_of


def print_result(result: Result) -> None:
    label = label_outcome(result)
    line = Text.assemble(
        badge(label, ""),
        (one_line(result.id), "bold"),
        (f"  {label.word}", style_of(label)),
        f"  {one_line(beyond_verdict(result.verdict, result.line))}",
    )
    if result.effect and not result.objections:
        line.append(f"  → {one_line(result.effect)}", "bold")
    # A reader that went away must not cut a run short.
    with suppress(OSError):
        console.print(line, soft_wrap=True)
        if result.objections:
            console.print(literal(f"  {one_line(result.complaint)}", style_of(label)), soft_wrap=True)
        if result.control:
            console.print(literal(f"  {one_line(result.control)}", "dim"), soft_wrap=True)


def print_totals(report: Report) -> None:
    verdicts, skipped, cancelled = sweep_totals(report)
    counts = ", ".join(f"{count} {label.word}" for label, count in verdicts.most_common())
    total = (
        f"\nRan the checks of {plural(verdicts.total(), 'item')}: {counts}" if counts else "Nothing was run."
    )
    if cancelled:
        total = f"\n{cancelled}" + (f" ({counts})" if counts else "")
    console.print(literal(total, "bold"))
    for reason, ids in skipped.items():
        console.print(literal(one_line(f"Skipped {name_some(ids)}: {reason}"), "dim"))
