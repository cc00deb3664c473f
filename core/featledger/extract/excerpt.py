"""The lines of code at a place, for a person to read beside a candidate."""

import textwrap
from itertools import islice
from pathlib import Path

_WIDEST = 400  # characters


def excerpt(root: Path, name: str, first: int, count: int) -> list[str]:
    """Without their common indent. Nothing, if the file has gone since the scan."""
    try:
        with (root / name).open(encoding="utf-8-sig", errors="replace") as file:
            lines = [text[:_WIDEST].rstrip() for text in islice(file, first - 1, first - 1 + count)]
    except OSError:
        return []
    text = textwrap.dedent("\n".join(lines)).rstrip()
    return text.split("\n") if text else []
