"""The report's Markdown, rendered for a terminal."""

import os
from contextlib import nullcontext

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Heading, Markdown
from rich.theme import Theme

from featledger.model.agent_detection import agent_marker
from featledger_cli.render.console import console
from featledger_cli.terminal import has_screen

# No fixed background, so that it reads on a light terminal too.
_THEME = Theme(
    {
        "markdown.h1": "bold reverse",
        "markdown.h2": "bold underline",
        "markdown.h3": "bold",
        "markdown.code": "cyan",
    }
)


class _LeftHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "default"
        yield self.text


class _Report(Markdown):
    elements = Markdown.elements | {"heading_open": _LeftHeading}


def print_report(markdown: str) -> None:
    """A person gets a pager, as from `git log`, or the headline would scroll out of sight."""
    os.environ.setdefault("LESS", "FRX")  # keep the colours, and quit if it all fits
    paged = has_screen() and not agent_marker() and os.environ.get("TERM", "") not in ("", "dumb")
    with console.use_theme(_THEME), console.pager(styles=True) if paged else nullcontext():
        console.print(_Report(markdown))
