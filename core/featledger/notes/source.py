"""A note's file as lines."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*\n(?:.+\n){0,100}?---$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Source:
    lines: list[str]
    warnings: tuple[str, ...]
    whole: bool = True


def read_end(path: Path, limit: int) -> Source:
    """The whole lines in the last `limit` bytes. Front matter is blanked, so line numbers stay true."""
    try:
        with path.open("rb") as file:
            start = max(0, os.fstat(file.fileno()).st_size - limit)
            file.seek(start)
            data = file.read(limit)
    except OSError as error:
        return Source([], (f"Could not read {path.name}: {error.strerror}.",))
    if start:
        data = data.partition(b"\n")[2] or data
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        return Source([], (f"{path.name} is not UTF-8 text. Save it as UTF-8.",))
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    warnings = (f"{path.name} has characters that are not UTF-8.",) if "\ufffd" in text else ()
    return Source(text.split("\n"), warnings, whole=not start)
