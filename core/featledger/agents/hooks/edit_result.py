"""The text that an edit tool would leave in a file."""

import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from featledger.agents.hooks.event import Event
from featledger.agents.hooks.patch import PLAIN_PUNCTUATION, read_patch

GONE = b"\0gone"  # no tool's text is this


def left_by(event: Event, is_ours: Callable[[str], bool], before: bytes) -> bytes | None:
    """Predicts the bytes that a tool call leaves in the file `is_ours` names. None if it cannot tell."""
    if event.patch is not None:
        return _patched(event, is_ours, before)
    if event.content is not None:
        return _encoded(event.content)
    return _encoded(_replaced(_decoded(before), event)) if event.replacements else None


def _decoded(data: bytes) -> str:
    """The file's text as the tools match it: without the BOM, and with plain line ends."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode("utf-8", "replace")


def _replaced(text: str, event: Event) -> str | None:
    pending: list[tuple[int, int, str]] = []
    for old, new, everywhere in event.replacements:
        old = old.replace("\r\n", "\n")
        spans = _spans(text, old) or (_compatible_spans(text, old) if event.host == "pi" else [])
        if not spans:
            return None
        pending += [(*span, new) for span in (spans if everywhere else spans[:1])]
        # Pi looks for every edit in the original. Claude Code looks in what the edit before it left.
        if event.host != "pi":
            text, pending = _spliced(text, pending), []
    return _spliced(text, pending)


def _spans(text: str, old: str) -> list[tuple[int, int]]:
    if not old:
        return [] if text.strip() else [(0, len(text))]
    if old in text:
        return [found.span() for found in re.finditer(re.escape(old), text)]
    lines = old.translate(PLAIN_PUNCTUATION).split("\n")
    loose = r"[ \t]*\n".join(re.escape(line.rstrip()) for line in lines)
    return [found.span() for found in re.finditer(loose, text.translate(PLAIN_PUNCTUATION))] if loose else []


def _compatible_spans(text: str, old: str) -> list[tuple[int, int]]:
    """Where `old` matches under NFKC, as Pi also tries. There, an ellipsis is three dots."""
    pieces = [unicodedata.normalize("NFKC", character) for character in text]
    origin = [at for at, piece in enumerate(pieces) for _ in piece]
    spans = _spans("".join(pieces), unicodedata.normalize("NFKC", old))
    return [(origin[start], origin[end - 1] + 1) for start, end in spans if start < end]


def _spliced(text: str, edits: list[tuple[int, int, str]]) -> str:
    parts, copied = [], 0
    for start, end, new in sorted(edits):
        parts += [text[copied:start], new]
        copied = end
    return "".join([*parts, text[copied:]])


def _patched(event: Event, is_ours: Callable[[str], bool], before: bytes) -> bytes | None:
    ours = before
    for file in read_patch(event.patch or ""):
        source = os.path.join(event.cwd, file.path)
        target = os.path.join(event.cwd, file.move_to or file.path)
        if file.action == "Delete" or not is_ours(target):
            ours = GONE if is_ours(source) else ours
            continue
        text = _decoded(ours if is_ours(source) else _read(source))
        if (patched := _encoded(file.applied_to(text))) is None:
            return None
        ours = patched
    return ours


def _read(path: str) -> bytes:
    return Path(path).read_bytes() if os.path.isfile(path) else b""
