"""A diagnosis: each part with its checks, and the moves that would shorten a long file."""

from rich.text import Text

from featledger.agents.doctor.diagnosis import Check, Diagnosis, SectionMove
from featledger.model.text import one_line, shorten
from featledger.views.labels import GRADES
from featledger_cli.render.console import badge, console, literal, print_pairs


def print_diagnosis(diagnosis: Diagnosis) -> None:
    width = max(len(check.name) for part in diagnosis.parts for check in part.checks)
    for part in diagnosis.parts:
        console.print(literal(one_line(part.title), "bold"), soft_wrap=True)
        print_pairs([_check(check, width) for check in part.checks])
        if part.plan:
            print_pairs([(Text(), literal(part.plan, "bold"))])
        if part.moves:
            print_pairs(list(map(_move, part.moves)))
        console.print()
    console.print(literal(diagnosis.summary, "bold"))


def _check(check: Check, width: int) -> tuple[Text, Text]:
    text = literal(one_line(check.reason))
    if check.advice:
        text.append(f"\n{one_line(check.advice)}", "dim")
    return Text("  ") + badge(GRADES[check.grade], check.name.ljust(width)), text


def _move(move: SectionMove) -> tuple[Text, Text]:
    text = literal(f"{shorten(move.heading, 28)} → {move.to}")
    text.append(f" (saves {move.saves})", "dim")
    return literal(f"    {move.first}–{move.last}", "dim"), text
