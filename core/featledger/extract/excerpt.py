"""The lines of code at a place, for a person to read beside a candidate."""

import textwrap
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from featledger.extract.candidate import SourceLine

_WIDEST = 400  # characters


def excerpt(root: Path, place: SourceLine, count: int) -> list[tuple[int, str]]:
    """A definition's numbered lines, from its decorators to the next block. Empty if the file has gone."""
    try:
        with (root / place.file).open(encoding="utf-8-sig", errors="replace") as file:
            lines = [text[:_WIDEST].rstrip() for text in islice(file, place.line - 1 + count)]
    except OSError:
        return []
    start = own = place.line - 1
    if own >= len(lines):
        return []
    while start > max(0, own - count // 2) and lines[start - 1].lstrip().startswith("@"):
        start -= 1
    # The first line stands for the whole file, whose imports are not a block to stop after.
    next_blocks = (
        n
        for n in range(own + 1, len(lines))
        if own and lines[n] and not lines[n - 1] and _indent(lines[n]) <= _indent(lines[own])
    )
    text = textwrap.dedent("\n".join(lines[start : next(next_blocks, None)])).rstrip()
    return list(enumerate(text.split("\n"), start + 1))


def code_of(root: Path, places: Sequence[SourceLine]) -> str:
    """The first few of these places' definitions as one text, each under its file's name."""
    return "\n\n".join(
        "\n".join([f"{place.file}:", *(text for _, text in excerpt(root, place, 60))]) for place in places[:3]
    )


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
