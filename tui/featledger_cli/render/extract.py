"""What a codebase holds: the best candidates first, then what is missing or unexplained."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich import progress
from rich.console import Console
from rich.text import Text

from featledger.extract.candidate import Candidate
from featledger.extract.inventory import Inventory, Progress
from featledger.model.text import one_line, plural, shorten
from featledger_cli.render.console import console, literal, print_pairs

MOST_CANDIDATES = 15
MOST_OTHERS = 5


@contextmanager
def progress_bar() -> Iterator[Progress]:
    stderr = Console(stderr=True)
    columns = (progress.BarColumn(), progress.TextColumn("Reading {task.description}"))
    with progress.Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task = bar.add_task("files", total=None)
        yield lambda done, total, name: bar.update(task, completed=done, total=total, description=name)


def print_inventory(found: Inventory, *, in_full: bool) -> None:
    counts = found.summary
    console.print(
        literal(f"Found {counts}." if counts else "Found no routes, tables, services or tests.", "bold")
    )
    untested = sum(not each.tested for each in found.candidates)
    heading = "New candidates" if found.known else "Candidates"
    heading += f", {untested} of them with no test" * bool(untested)
    _section(heading, list(map(_candidate, found.candidates)), None if in_full else MOST_CANDIDATES)
    others = {
        "Ledger items with no source": [
            (each.id, f"{each.description}: {each.reason}") for each in found.orphans
        ],
        "Tables that no route or service explains": [
            (each.table, f"{each.file}:{each.line}") for each in found.unexplained_tables
        ],
        "Broken or missing": [(each.marker, f"{each.text}  {each.file}:{each.line}") for each in found.todos],
        "Not fully read": list(found.unparsed.items()),
    }
    for title, rows in others.items():
        pairs = [
            (literal(f"  {shorten(left, 40)}", "bold"), literal(one_line(right))) for left, right in rows
        ]
        _section(title, pairs, None if in_full else MOST_OTHERS)
    if found.known:
        console.print(
            f"\nLeft out: {plural(found.known, 'candidate')} in the ledger or dropped.", style="dim"
        )
    if found.candidates:
        nudge = "" if found.known else "Start with 10 to 15. "
        console.print(f"\n{nudge}To keep, drop, merge or rewrite them, open featledger.", style="dim")


def _candidate(candidate: Candidate) -> tuple[Text, Text]:
    text, (file, line) = literal(one_line(candidate.description)), candidate.sources[0]
    text.append(f"\n{one_line(file)}:{line}  ", "dim")
    text.append(*(("tested", "dim") if candidate.tested else ("no test", "yellow")))
    return literal(f"  {candidate.category}", "bold"), text


def _section(title: str, rows: Sequence[tuple[Text, Text]], most: int | None) -> None:
    if rows:
        console.print(literal(f"\n{title} ({len(rows)})", "bold"))
        print_pairs(list(rows[:most]))
        if most and len(rows) > most:
            console.print(f"  and {len(rows) - most} more: featledger extract --all", style="dim")
