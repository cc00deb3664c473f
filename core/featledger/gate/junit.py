"""Writing a JUnit report where the user wants it, without making the proofs in it stale."""

import os
import re
from pathlib import Path

from featledger.git.repository import is_tracked
from featledger.model.errors import UsageError, WriteError
from featledger.project import Project

_OURS = re.compile(rb'<\?xml [^>]*>\s*<testsuites name="featledger"')


def require_room_for_report(path: Path) -> None:
    """Raises unless a report can go to `path`. Asked first, so a slip costs neither the run nor a file."""
    head = _head(path)
    if (head.strip() or (os.path.isfile(path) and is_tracked(path))) and not _OURS.match(head):
        raise UsageError(f"{path} is not a JUnit report of ours, so it is left alone. Name another file.")
    nearest = next(place for place in (path, *path.absolute().parents) if os.path.exists(place))
    if os.path.isdir(nearest) == (nearest is path) or not os.access(nearest, os.W_OK):
        raise UsageError(f"Cannot write a report to {path}. Name a file in a folder that can be written.")


def write_report(project: Project, path: Path, report: bytes) -> None:
    config = project.read_config()
    is_ours = path.suffix == ".xml" and (not os.path.lexists(path) or _OURS.match(_head(path)))
    project.remember_python(config)
    before = project.code(config)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(report)
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror}.") from error
    after = project.code(config)
    changed = {name for name, _ in before.hashes.items() ^ after.hashes.items()}
    if is_ours and changed == {os.path.relpath(path.resolve(), project.root)}:
        with project.store.writing() as db:
            project.runs(db).carry_over(before.fingerprint, after.fingerprint)


def _head(path: Path) -> bytes:
    if not os.path.isfile(path):
        return b""
    with path.open("rb") as file:
        return file.read(1000)
