"""Finding the ledger, in a fixed order."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from featledger.ledger import task_master
from featledger.ledger.jsontext import check_size
from featledger.ledger.reader import parse_cached
from featledger.model.errors import LedgerError, LedgerNotFound, NotALedger

NAMES = ("feature_list.json", "feature-list.json", "features.json", "prd.json")
FOLDERS = (".agent", ".harness", "harness", ".claude", "docs", "scripts/ralph", ".ralph", "ralph")

# Other people's ledgers, samples and old copies live in these.
_SKIPPED = frozenset(
    {".git", "node_modules", "vendor", "third_party", "venv", ".venv", "site-packages", "__pycache__"}
    | {"build", "dist", "target", ".next", ".cache", ".tox", "coverage", "worktrees", ".worktrees"}
    | {"test", "tests", "fixtures", "testdata", "examples", "templates", "archive"}
)
_LAST_RESORT_DEPTH = 2
_MAX_FOLDERS = 500


def find_ledger(start: Path, root: Path) -> tuple[Path, ...]:
    """Every file that could be the project's ledger, best first."""
    levels = [start, *(folder for folder in start.parents if folder.is_relative_to(root))]
    levels += [] if root in levels else [root]
    found = [path for level in levels for path in _in_usual_places(level)]
    found += [path for level in levels for path in _task_masters(level)]
    best = next(filter(_may_be_ledger, found), None)
    if best is None:
        below = [path for top in dict.fromkeys([start, root]) for path in _further_down(top)]
        best = next(filter(_may_be_ledger, below), None)
        found += below
    if not found:
        where = start if start == root else f"{start} and its parents up to {root}"
        raise LedgerNotFound(
            f"No ledger found. Looked for {', '.join(NAMES)} in {where}; in {'/, '.join(FOLDERS)}/; "
            f"for {task_master.PATHS[0]}; and up to {_LAST_RESORT_DEPTH} folders down. "
            f"{LedgerNotFound.hint}"
        )
    return tuple(dict.fromkeys([best or found[0], *found]))


def read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        # Opening a named pipe would wait for ever.
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
            raise LedgerError(f"{path} is {kind}, not a ledger file.")
        check_size(status.st_size, str(path))
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError) as error:
        raise LedgerNotFound(f"No ledger at {path}: the file does not exist.") from error
    except OSError as error:
        raise LedgerError(f"Could not read {path}: {error.strerror}.") from error


def _may_be_ledger(path: Path) -> bool:
    """Whether the file could be a ledger. A broken one counts, since it may be half written."""
    try:
        parse_cached(read_bytes(path), path.name)
    except LedgerError as error:
        return not isinstance(error, NotALedger)
    return True


def _in_usual_places(level: Path) -> list[Path]:
    inside = _listing(level)
    found = _ledgers_in(inside)
    for usual in FOLDERS:
        first, *rest = usual.split("/")
        folders = inside.get(first, [])
        for part in rest:
            folders = [match for folder in folders for match in _listing(folder).get(part, [])]
        found += [path for folder in folders for path in _ledgers_in(_listing(folder))]
    return [Path(path) for path in found]


def _task_masters(level: Path) -> list[Path]:
    found = [level / name for name in task_master.PATHS if os.path.isfile(level / name)]
    with suppress(LedgerError):
        if task_master.OWN_FIELD.encode() in read_bytes(level / task_master.EARLY_PATH):
            found.append(level / task_master.EARLY_PATH)
    return found


def _further_down(top: Path) -> Iterator[Path]:
    folders = [str(top)]
    for _ in range(_LAST_RESORT_DEPTH):
        below = (child for folder in folders for child in _subfolders(folder))
        folders = list(islice(below, _MAX_FOLDERS))
        for folder in folders:
            yield from map(Path, _ledgers_in(_listing(folder)))
        for folder in folders:
            yield from _task_masters(Path(folder))


def _subfolders(folder: str) -> Iterator[str]:
    for name, paths in _listing(folder).items():
        for path in () if name in _SKIPPED else paths:
            # A folder with its own .git is another project.
            if os.path.isdir(path) and not os.path.lexists(f"{path}/.git"):
                yield path


def _ledgers_in(listing: dict[str, list[str]]) -> list[str]:
    paths = (path for name in NAMES for path in listing.get(name, []))
    # A pipe or a device counts, so that the refusal can name it.
    return [path for path in paths if os.path.exists(path) and not os.path.isdir(path)]


def _listing(folder: Path | str) -> dict[str, list[str]]:
    """The paths in a folder by their lower-case name."""
    listing: dict[str, list[str]] = {}
    prefix = os.path.join(folder, "")
    with suppress(OSError):
        for name in sorted(os.listdir(folder), key=str.swapcase):
            listing.setdefault(name.lower(), []).append(prefix + name)
    return listing
