"""The log: events under the commit that holds them, newest first."""

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from featledger.model.events import Event, EventKind, Source
from featledger.model.findings import Severity
from featledger.model.text import changed_words, one_line, shorten
from featledger.views.labels import LABELS, Label, stamp
from featledger_cli.render.console import badge, console, literal

_UNCOMMITTED = {
    Source.RUN: "a check",
    Source.OURS: "through featledger, in no commit",
    Source.OUTSIDE: "an outside edit, in no commit",
}
_WITH_DIFF = (EventKind.REWORDED, EventKind.REWORDED_ON_PASS, EventKind.RENAMED, EventKind.REPLACED)


def print_log(events: Sequence[Event]) -> None:
    lines = []
    for _, group in groupby(events, lambda each: each.commit or (each.source, stamp(each.time))):
        together = list(group)
        lines += [_heading(together[0]), *map(_line, together)]
    console.print(
        Text("\n").join(lines) if lines else literal("Nothing has happened.", "dim"), soft_wrap=True
    )


def _heading(first: Event) -> Text:
    where = (
        f"{first.commit[:7]} {shorten(first.subject or '', 80)}"
        if first.commit
        else _UNCOMMITTED[first.source]
    )
    return Text.assemble((stamp(first.time), "dim"), "  ", (where, "bold"))


def _line(each: Event) -> Text:
    label = Label(" ", "plain", "") if each.severity is Severity.HINT else LABELS[each.severity]
    name = f"{one_line(each.id)} " if each.id else ""
    line = Text.assemble("  ", badge(label, f"{each.phrase:<10} "), (name, "bold"), shorten(each.title, 80))
    line.rstrip()
    details = [changed_words(one.field, one.old, one.new) for one in each.changes if each.kind in _WITH_DIFF]
    for detail in filter(None, (*details, shorten(each.note, 120))):
        line.append(f"\n{' ' * 15}{detail}", "dim")
    return line
