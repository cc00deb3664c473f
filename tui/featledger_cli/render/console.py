"""The console, and the pieces of text that several verbs put on it."""

import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from featledger.model.findings import Finding
from featledger.model.text import one_line, printable
from featledger.views.items import change_lines
from featledger.views.labels import Label
from featledger_cli.render.styles import style_of

_UNBROKEN = re.compile(r"(?:`[^`]*`|\S)+")


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # Rich would exit 1, which here means that a check did not pass.
        raise BrokenPipeError


console = _Console(markup=False, emoji=False, highlight=False)


def badge(label: Label, text: str | None = None) -> Text:
    """The label's symbol and its word, or `text` in the word's place, in the label's colour."""
    return literal(f"{label.symbol} {label.word if text is None else text}", style_of(label))


def literal(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text), style))


def copyable(text: str) -> Text:
    return Text(printable(text), no_wrap=True)


def _wrapped(line: Text, width: int) -> Iterator[Text]:
    starts = [0]
    for word in () if line.plain.startswith("$ ") else list(_UNBROKEN.finditer(line.plain))[1:]:
        if cell_len(line.plain[starts[-1] : word.end()]) > width:
            starts.append(word.start())
    for part in line.divide(starts[1:]):
        part.rstrip()
        yield part


def print_pairs(pairs: Sequence[tuple[Text, Text]], gap: int = 2) -> None:
    """Print labels on the left and, on the right, text that wraps under itself and is never cut.

    What a person would copy stays on one line: a word, a command in backticks or after "$ ", or a
    `copyable` text.
    """
    indent = max(label.cell_len for label, _ in pairs) + gap
    for label, text in pairs:
        # Whoever reads a pipe wants a command or a path on one line.
        lines = list(text.split())
        if console.is_terminal and not text.no_wrap:
            lines = [part for line in lines for part in _wrapped(line, max(10, console.width - indent))]
        body = Text("\n" + " " * indent).join(lines)
        console.print(Text.assemble(label, " " * (indent - label.cell_len), body), soft_wrap=True)


def finding_text(finding: Finding, *, with_id: bool) -> Text:
    text = Text()
    if with_id and finding.id:
        text.append(f"{one_line(finding.id)} ", "bold")
    text.append(one_line(finding.message))
    for line in change_lines(finding):
        text.append(f"\n{line}")
    if finding.advice:
        text.append(f"\n{one_line(finding.advice)}", "dim")
    return text
