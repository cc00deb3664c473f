"""Putting an agent's tests into a tree that may have moved on. Nothing that is there is overwritten."""

import os
from collections.abc import Mapping
from pathlib import Path

from featledger.files import replace_if_unchanged
from featledger.model.errors import WriteError
from featledger.model.text import one_line
from featledger.testsuites.additions import with_additions
from featledger.testsuites.check_files import read_file


def joined(name: str, there: bytes | None, written: bytes) -> bytes | None:
    """A file with all that both versions say. None where they say different things."""
    if there is None:
        return written
    both = with_additions(name, there, written)
    if with_additions(name, written, both) != both:
        return None
    return there if with_additions(name, written, there) == there else both


def place(root: Path, files: Mapping[str, bytes]) -> str:
    """Writes all of the files or none. Returns why not, or nothing."""
    writes = []
    for name, written in files.items():
        path, there = root / name, read_file(root, name)
        is_free = path.resolve() == root.resolve() / name and (there is not None or not os.path.lexists(path))
        if not is_free or (both := joined(name, there, written)) is None:
            return f"your {one_line(name)} is in the way of its test"
        writes += [(path, there, both)] * (both != there)
    for path, there, both in writes:
        if there is None:
            _create(path, both)
        elif not replace_if_unchanged(path, there, both):
            return f"{one_line(path.name)} is being edited"
    return ""


def _create(path: Path, data: bytes) -> None:
    mode = 0o777 if data.startswith(b"#!") else 0o666
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
    except OSError as error:
        raise WriteError(f"Could not write {path}: {error.strerror}.") from error
