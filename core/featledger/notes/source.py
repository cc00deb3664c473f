"""A note's file as lines."""

import os
import re
import stat
from pathlib import Path

from featledger.model.records import record

MAX_LINES = 20_000

_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*\n(?:.+\n){0,100}?---$", re.MULTILINE)


@record
class NoteText:
    lines: list[str]
    warnings: tuple[str, ...]
    whole: bool = True


def read_end(path: Path, limit: int) -> NoteText:
    """The whole lines in the last `limit` bytes, up to MAX_LINES. Front matter is blanked, not cut."""
    try:
        # Opening a named pipe would wait for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            return NoteText([], (f"Could not read {path.name}: it is a pipe, a device or a folder.",))
        with path.open("rb") as file:
            start = max(0, os.fstat(file.fileno()).st_size - limit)
            file.seek(start)
            data = file.read(limit)
    except OSError as error:
        return NoteText([], (f"Could not read {path.name}: {error.strerror}.",))
    if start:
        data = data.partition(b"\n")[2] or data
    source = decode(data, path.name)
    return NoteText(source.lines[-MAX_LINES:], source.warnings, not start and len(source.lines) <= MAX_LINES)


def decode(data: bytes, name: str) -> NoteText:
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        return NoteText([], (f"{name} is not UTF-8 text: it has NUL bytes. Save it as UTF-8.",))
    # Pasted from a web page, these would hide a list item or a heading.
    text = text.replace("\xa0", " ")
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    replaced = text.count("\ufffd") > data.count("\ufffd".encode())
    warnings = (f"{name} has characters that are not UTF-8.",) if replaced else ()
    return NoteText(text.removesuffix("\n").split("\n"), warnings)
