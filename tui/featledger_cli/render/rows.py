"""Items as rows. Rich is loaded only for colour and for wide letters: agents read a pipe all day."""

import os
import sys
from collections.abc import Iterator, Sequence

from featledger.model.items import State
from featledger.model.snapshot import Entry
from featledger.model.text import one_line, printable, spaced
from featledger.views.labels import LABELS, standing_word
from featledger_cli.render.styles import style_of

_WIDEST_ID = 24
_WIDEST_WORD = 16
_FORCING_COLOUR = ("FORCE_COLOR", "TTY_COMPATIBLE")  # the variables that Rich obeys


def print_rows(entries: Sequence[Entry]) -> None:
    """Print one line for each item, as segments: a Rich table takes seconds at thousands of rows."""
    if not (sys.stdout.isatty() or any(name in os.environ for name in _FORCING_COLOUR)):
        sys.stdout.write("".join(text for text, _ in _pieces(entries, None)))
        return
    from rich.segment import Segment, Segments
    from rich.style import Style

    from featledger_cli.render.console import console

    pieces = _pieces(entries, console.width if console.is_terminal else None)
    segments = [Segment(text, Style.parse(style) if style else None) for text, style in pieces]
    console.print(Segments(segments), crop=False, end="")


def print_changed(entry: Entry, remark: str) -> None:
    print_rows([entry])
    if remark:
        print(printable(remark))


def _pieces(entries: Sequence[Entry], width: int | None) -> Iterator[tuple[str, str]]:
    """The rows' pieces of text, each with its style."""
    ids = [one_line(entry.id) for entry in entries]
    words = [_word(entry) for entry in entries]
    id_width = min(max(map(_cells, ids)), _WIDEST_ID)
    word_width = max(map(_cells, words))
    for entry, id, word in zip(entries, ids, words, strict=True):
        label = LABELS[entry.standing]
        style = style_of(label)
        # An id is never cut: it is what the user types next.
        padded_id = id + " " * (id_width - _cells(id))
        title = "(unsure command) " * bool(entry.item.unsure) + one_line(entry.item.title)
        if width:
            title = _fit(title, max(10, width - _cells(padded_id) - word_width - 6))
        yield f"{label.symbol} ", style
        yield padded_id, "bold"
        yield f"  {word}{' ' * (word_width - _cells(word))}", style
        yield f"  {title}\n", ""


def _word(entry: Entry) -> str:
    if entry.standing == State.UNKNOWN and not entry.item.status_word:
        return spaced(entry.standing)
    return _fit(standing_word(entry), _WIDEST_WORD)


def _fit(text: str, width: int) -> str:
    if _cells(text) <= width:
        return text
    from rich.cells import set_cell_size

    return set_cell_size(text, width - 1) + "…"


def _cells(text: str) -> int:
    if text.isascii() and text.isprintable():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
