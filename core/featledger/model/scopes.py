"""Whether two items' scopes may name the same file."""

import re
from collections.abc import Iterable
from itertools import product

_WILD = re.compile(r"[*?]+|\{.*?\}")


def overlap(one: Iterable[str], other: Iterable[str]) -> bool:
    """It goes by the patterns, since the files are yet to be written. An empty scope overlaps nothing."""
    return any(_may_meet(*pair) for pair in product(map(_pieces, one), map(_pieces, other)))


def _pieces(path: str) -> list[str]:
    """The literal pieces of a pattern, between its wildcards."""
    path = path.strip().replace("\\", "/").casefold().removeprefix("./").strip("/")
    if path in ("", "."):
        return ["", ""]
    pieces = _WILD.split(path)
    # As in .gitignore, a pattern without a slash holds in every folder.
    return ["", *pieces] if len(pieces) > 1 and "/" not in path else pieces


def _may_meet(one: list[str], other: list[str]) -> bool:
    start, their_start = (each[0] + "/" * (len(each) == 1) for each in (one, other))
    if not (start.startswith(their_start) or their_start.startswith(start)):
        return False
    end, their_end = _file_ending(one), _file_ending(other)
    return len(one) == len(other) == 1 or end.endswith(their_end) or their_end.endswith(end)


def _file_ending(pieces: list[str]) -> str:
    """What all its files end with. A name without a suffix may be a folder, which holds any."""
    name = pieces[-1].rpartition("/")[2]
    return name if "." in (name if len(pieces) > 1 else name[1:]) else ""
