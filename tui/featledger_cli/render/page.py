"""The console, and how each word of the vocabulary looks on it."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from featledger.model.text import one_line, printable
from featledger.model.view import Finding

# Terminal colours by name, so that the user's own light or dark palette applies.
_LOOKS = {
    "verified": ("✓", "green"),
    "attested": ("✓", "green"),
    "stale": ("~", "cyan"),
    "claimed": ("?", "yellow"),
    "unreviewed": ("!", "yellow"),
    "flaky": ("≈", "yellow"),
    "regressed": ("✗", "bold red"),
    "failing": ("×", "red"),
    "active": ("▶", "blue"),
    "blocked": ("■", "magenta"),
    "not_started": ("○", "dim"),
    "deprecated": ("–", "dim"),
    "unknown": ("·", "dim"),
    "pass": ("✓", "green"),
    "fail": ("✗", "red"),
    "check_failed": ("✗", "red"),
    "error": ("✗", "red"),
    "hint": ("·", "dim"),
}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # Rich would exit 1, which here means that a check did not pass.
        raise BrokenPipeError


console = _Console(markup=False, emoji=False, highlight=False)


def look(word: str) -> tuple[str, str]:
    """The mark and the style of a standing, a verdict or a severity."""
    return _LOOKS.get(word, ("!", "yellow"))


def spoken(word: str) -> str:
    return word.replace("_", " ")


def badge(word: str) -> Text:
    mark, style = look(word)
    return Text.assemble((f"{mark} {spoken(word)}", style))


def literal(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text), style))


def print_pairs(pairs: Iterable[tuple[Text, Text]]) -> None:
    """Labels on the left; on the right, text that wraps under itself and is never cut."""
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in pairs:
        if console.is_terminal:
            table.add_row(label, text)
        else:
            # Whoever reads a pipe wants a command or a path on one line.
            console.print(Text.assemble(label, "  ", text), soft_wrap=True)
    if table.row_count:
        console.print(table)


def finding_text(finding: Finding, *, with_id: bool) -> Text:
    text = Text()
    if with_id and finding.id:
        text.append(f"{one_line(finding.id)} ", "bold")
    text.append(one_line(finding.message))
    for change in finding.changes:
        text.append("\n" + one_line(f"{change.field}: {change.old} → {change.new}"))
    if finding.advice:
        text.append(f"\n{one_line(finding.advice)}", "dim")
    return text
