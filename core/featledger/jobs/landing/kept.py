"""The store's `kept` folder: copies of uncommitted files that a landing overwrote.

Some are the landing's own, but nothing tells those from a person's edits. So a copy goes only once the
person's tree or a branch has all that it holds.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from featledger.gate.writes import read_if_there
from featledger.git.commits import is_on_a_branch
from featledger.ledger.reader import Ledger
from featledger.ledger.writer import StateEdits
from featledger.model.errors import FeatledgerError
from featledger.model.items import State
from featledger.project import Project
from featledger.store.folders import make_folder
from featledger.store.locks import exclusively


def keep_copies(tree: Project, home: Project, job: int, names: Iterable[str]) -> tuple[Path, list[str]]:
    """Copies these files of the tree into a new folder. Gives it, and the names that are found only there."""
    make_folder(kept := home.store.folder / "kept")
    with exclusively(kept.with_suffix(".lock")):  # another job would prune half a copy
        folder = Path(tempfile.mkdtemp(prefix=f"job-{job}-", dir=kept))
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(tree.root / name, folder / name, follow_symlinks=False)
        return folder, _thin(home, folder)


def prune(home: Project) -> list[Path]:
    """Deletes the copies that are not needed any more. Gives the folders that are left."""
    if not (kept := home.store.folder / "kept").exists():
        return []
    with exclusively(kept.with_suffix(".lock")):
        return [folder for folder in sorted(kept.glob("job-*")) if _thin(home, folder)]


def differs_beyond_results(tree: Project, earlier: bytes | None) -> bool:
    """Whether the tree's ledger differs from that text in more than what checks write."""
    if (now := read_if_there(tree.ledger)) is None or now == earlier:
        return False
    with suppress(FeatledgerError):
        return earlier is None or _without_results(tree.parse(now)) != _without_results(tree.parse(earlier))
    return True


def _thin(home: Project, folder: Path) -> list[str]:
    """Gives the names of the copies that stay."""
    left = []
    for top, _, files in os.walk(folder, topdown=False):
        for path in (Path(top, file) for file in files):
            if _is_spare(home, name := path.relative_to(folder).as_posix(), path):
                path.unlink(missing_ok=True)
            else:
                left.append(name)
        with suppress(OSError):  # it is not empty
            os.rmdir(top)
    return sorted(left)


def _is_spare(home: Project, name: str, copy: Path) -> bool:
    with suppress(OSError, FeatledgerError):
        data, theirs = copy.read_bytes(), read_if_there(home.root / name)
        if data == theirs or is_on_a_branch(home.root, name, data):
            return True
        if theirs is None or not home.is_record(name):
            return False
        if name == home.name:
            data, theirs = _without_results(home.parse(data)), _without_results(home.parse(theirs))
        return set(data.splitlines()) <= set(theirs.splitlines())
    return False


def _without_results(ledger: Ledger) -> bytes:
    """The text with the same words in place of all that checks have written."""
    edits = StateEdits(ledger)
    for item in ledger.items:
        if item.state not in (State.BLOCKED, State.DEPRECATED):
            edits.set(item, State.PASSING, evidence="Any", reason=None, word="passing")
    return edits.finish().data
