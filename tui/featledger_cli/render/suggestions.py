"""The commands suggested for each item."""

from collections.abc import Sequence

from rich.text import Text

from featledger.curate.binding.binder import Suggestion
from featledger.model.snapshot import Entry
from featledger.model.text import one_line, plural, shorten
from featledger_cli.render.console import console, literal


def print_suggestions(rows: Sequence[tuple[Entry, Sequence[Suggestion]]], most: int) -> None:
    """A command is never wrapped or cut: it is what the user copies next."""
    for entry, suggestions in rows:
        lines = [Text.assemble((one_line(entry.id), "bold"), "  ", shorten(entry.item.title, 100))]
        if entry.item.command:
            lines.append(literal(f"  bound to  $ {one_line(entry.item.command)}", "green"))
        elif not suggestions:
            lines.append(literal("  found no test", "yellow"))
        for number, found in enumerate(suggestions[:most], 1):
            fit = f"{plural(found.tests, 'test')}, score {found.score:.2f}: {found.why}"
            lines.append(literal(f"  {number}.  {fit}", "dim"))
            lines.append(literal(f"      $ {found.command}"))
        console.print(Text("\n").join(lines), soft_wrap=True)
