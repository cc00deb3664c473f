"""Git's merge driver for the ledger. What both sides changed is left between conflict markers."""

import codecs
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from featledger.gate.writes import ConcurrentWrite, Rewrite, read_if_there, write_all
from featledger.git.text_merge import merge_text
from featledger.ledger.merge import LOST_COMMENT, Conflict, merge_ledgers
from featledger.ledger.merge_values import are_equal
from featledger.ledger.reader import parse_ledger
from featledger.model.errors import LedgerError, UsageError, WriteError


def merge_files(base: Path, ours: Path, theirs: Path) -> list[Conflict]:
    """Merges three versions of a ledger into the file `ours`, and gives the conflicts marked there."""
    old, our, their = map(_read, (base, ours, theirs))
    data, conflicts = _merged(old, our, their)
    try:
        write_all([Rewrite(ours, our, data)])
    except ConcurrentWrite:
        raise WriteError(f"Another program rewrote {ours} meanwhile. Nothing was changed.") from None
    return conflicts


def _read(path: Path) -> bytes:
    if (data := read_if_there(path)) is None:
        raise UsageError(f"There is no file {path}.")
    return data


def _merged(old: bytes, our: bytes, their: bytes) -> tuple[bytes, list[Conflict]]:
    by_lines, is_clean = merge_text(old, our, their)
    try:
        base = parse_ledger(old, "The base") if old.strip() else None
        ours, theirs = parse_ledger(our, "Our version"), parse_ledger(their, "Their version")
    except LedgerError as error:
        return by_lines, [] if is_clean else [Conflict("", f"It was merged by lines. {error.message}")]
    merged, conflicts = merge_ledgers(base, ours, theirs)
    if is_clean and set(conflicts) <= {LOST_COMMENT}:
        # Where git's own merge is right, it also keeps their comments and layout.
        with suppress(LedgerError):
            if are_equal(parse_ledger(by_lines, "").document.value, merged.document.value):
                return by_lines, []
    if not conflicts:
        return merged.data, []
    other = (
        their
        if LOST_COMMENT in conflicts
        else merge_ledgers(base, ours, theirs, prefer_theirs=True).ledger.data
    )
    return _with_markers(merged.data, other), conflicts


def _with_markers(ours: bytes, theirs: bytes) -> bytes:
    """One text that is `ours` if each conflict's first half is kept, and `theirs` if its second is."""
    ending = b"\r\n" if b"\r\n" in ours else b"\n"
    our, their = (data.removeprefix(codecs.BOM_UTF8).splitlines() for data in (ours, theirs))
    lines = []
    for kind, start, end, first, last in SequenceMatcher(None, our, their).get_opcodes():
        if kind == "equal":
            lines += our[start:end]
        else:
            lines += [b"<<<<<<< ours", *our[start:end], b"=======", *their[first:last], b">>>>>>> theirs"]
    return codecs.BOM_UTF8 * ours.startswith(codecs.BOM_UTF8) + ending.join([*lines, b""])
