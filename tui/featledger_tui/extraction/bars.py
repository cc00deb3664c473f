"""The lines above and below the curation screen's lists."""

from collections.abc import Sequence
from typing import Any

from textual.content import Content

from featledger.extract.inventory import Inventory
from featledger.model.text import plural
from featledger_tui.extraction.choices import Choices, Fate
from featledger_tui.extraction.scan import Scan
from featledger_tui.links import clickable
from featledger_tui.styles import BAD, BLANK, BUSY, DIM, WARN, hints, joined, key_hints, line, meter, tab
from featledger_tui.widgets.bar import fitting, spread
from featledger_tui.widgets.rows import Heading, RowList

_FEWEST, _MOST = 10, 15  # for a first ledger
TABS = ("Candidates", "Negative space", "Source gone")
_CHOOSING = (
    ("p", "keep"),
    ("D", "drop"),
    ("e", "rewrite"),
    ("i", "assistant"),
    ("Space", "mark"),
    ("M", "merge"),
    ("U", "undo"),
    ("Tab", "scroll the source"),
)
_ALWAYS = (("Ctrl+S", "save"), ("q", "leave"))


def headline(scan: Scan, choices: Choices, in_ledger: int, width: int) -> list[Content]:
    name = line(scan.project.root.name, f"bold {BUSY}")
    if scan.problem:
        return [name, line(f"The scan failed: {scan.problem}", BAD)]
    if scan.inventory is None:
        return [
            hints(name, line("Reading the code…", DIM)),
            hints(meter(scan.share, 30), line(scan.stage, DIM)),
        ]
    found = hints(name, line(scan.inventory.summary, DIM))
    return [fitting([found], width), fitting([_nudge(choices, in_ledger, scan.inventory.known)], width)]


def _nudge(choices: Choices, in_ledger: int, known: int) -> Content:
    kept, dropped = len(choices.having(Fate.KEPT)), len(choices.having(Fate.DROPPED))
    tally = line(f"{kept} kept" + (f", {dropped} dropped" if dropped else ""), "bold")
    if in_ledger >= _FEWEST or not choices.rows:
        left_out = line(f"Left out: {plural(known, 'candidate')} in the ledger or dropped.", DIM)
        return hints(tally, left_out if known else BLANK)
    total = in_ledger + kept
    if total < _FEWEST:
        advice = line(f"Start with your top {_FEWEST} to {_MOST}.", DIM)
    elif total <= _MOST:
        advice = line("A good start. The rest can wait.", BUSY)
    else:
        advice = line(f"Over {_MOST} is a lot for a start.", WARN)
    return hints(meter(total / _MOST, _MOST), tally, advice)


def no_candidates(inventory: Inventory) -> Content:
    if inventory.summary:
        return line("No candidate is left: what was found is in the ledger, was dropped, or is no feature.")
    return line("Found no route, page, command, table, service or test of a kind that featledger can read.")


def tabs(lists: Sequence[RowList[Any]], shown: int) -> Content:
    labels = []
    for index, (name, each) in enumerate(zip(TABS, lists, strict=False)):
        count = sum(not isinstance(row, Heading) for row in each.rows)
        badge = line(f"({count})" if count else "", DIM)
        labels.append(clickable(tab(str(index + 1), name, badge, index == shown), f"show({index})"))
    return joined(labels, " ")


def footer(choosing: bool, width: int) -> Content:
    always, offered = key_hints(*_ALWAYS, gap="  "), _CHOOSING if choosing else ()
    choices = (key_hints(*offered[:count], gap="  ") for count in range(len(offered), -1, -1))
    return spread(fitting(choices, width - always.cell_length - 2), always, width)
