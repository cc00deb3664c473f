"""The accepted tests of each check, and where each was first seen.

The records are rows of `accepted`, so undo takes a person's back. The files are kept by content in a folder,
so no rebase or garbage collection loses them.
"""

import json
import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from featledger.model.errors import StoreError
from featledger.model.hashing import sha256
from featledger.model.items import digest
from featledger.model.records import asdict, field, record, replace
from featledger.store.codec import Body, to_grounds
from featledger.store.database import Connection, decoding
from featledger.store.folders import make_folder, write_private

TESTS_KEY = "accepted tests"
_SEEN = "first seen"
_DELETE = "DELETE FROM accepted WHERE ledger = ? AND key = ? AND exam = ?"
_KEPT = 4  # of a branch's versions that no person accepted
_HASH_LENGTH = 64  # of a file's name; that of a set of files is shorter
_DAY = 86_400
_SPARED_DAYS = 30  # for files that no record names: undo, or a run under way, may yet do so


@record
class Sighting:
    """The moment at which some checks were first seen. Their files are worked out when first needed."""

    branch: str
    commit: str
    untracked: str  # the name of the kept test files that the commit lacks
    checks: list[str] = field(default_factory=list)


@record
class Version:
    """One accepted version of a check's files."""

    files: str  # the name that they are kept under
    branch: str
    commit: str  # HEAD at the time
    committed: bool  # whether that commit holds these files
    by_person: bool = False
    rests_on: str = ""  # the id of the person's version that it grew from, and is undone with
    id: str = ""


def check_id(key: str, command: str, cwd: str) -> str:
    return digest(key, command, cwd)


def add_sighting(db: Connection, ledger: str, sighting: Sighting) -> None:
    _insert(db, ledger, _SEEN, asdict(sighting))


@decoding()
def first_sightings(db: Connection, ledger: str) -> dict[str, Sighting]:
    """By the id of each check."""
    sightings = (Sighting(**body) for _, body in _rows(db, ledger, _SEEN))
    return {check: sighting for sighting in sightings for check in sighting.checks}


@decoding()
def versions_of(db: Connection, ledger: str, check: str) -> list[Version]:
    """Newest first."""
    versions = [replace(Version(**body), id=id) for id, body in _rows(db, ledger, check)]
    standing = {"", *(version.id for version in versions)}
    return [version for version in versions if version.rests_on in standing]


def add_version(db: Connection, ledger: str, check: str, version: Version) -> None:
    if not version.by_person:
        own = [v for v in versions_of(db, ledger, check) if v.branch == version.branch and not v.by_person]
        replaced = [v for v in own if not v.committed and v.commit == version.commit] + own[_KEPT:]
        db.executemany(_DELETE, [(ledger, TESTS_KEY, each.id) for each in replaced])
    _insert(db, ledger, check, asdict(version))


@decoding()
def forget_uncommitted(
    db: Connection, ledger: str, folder: Path, place: tuple[str, str], paths: Collection[str]
) -> None:
    """Forgets what was accepted by itself, on this branch and commit, with changes to one of these paths."""
    query = "SELECT exam, body FROM accepted WHERE ledger = ? AND key = ? AND exam NOT LIKE ?"
    for id, body in db.execute(query, (ledger, TESTS_KEY, f"{_SEEN}:%")).fetchall():
        version = Version(**json.loads(body))
        is_loose = (version.branch, version.commit) == place and not (version.committed or version.by_person)
        if is_loose and not _hashes(folder, version.files).keys().isdisjoint(paths):
            db.execute(_DELETE, (ledger, TESTS_KEY, id))


def _insert(db: Connection, ledger: str, topic: str, body: object) -> None:
    row = ledger, TESTS_KEY, f"{topic}:{os.urandom(6).hex()}", time.time(), json.dumps(body)
    db.execute("INSERT INTO accepted VALUES (?, ?, ?, ?, ?)", row)


def _rows(db: Connection, ledger: str, topic: str) -> list[tuple[str, Body]]:
    query = "SELECT exam, body FROM accepted WHERE ledger = ? AND key = ? AND exam > ? AND exam < ?"
    rows = db.execute(f"{query} ORDER BY at DESC", (ledger, TESTS_KEY, f"{topic}:", f"{topic};"))
    return [(id, json.loads(body)) for id, body in rows]


def keep_files(folder: Path, name: str, files: Mapping[str, bytes]) -> None:
    """Keeps a set of files under a name that stands for their content."""
    if not _renewed(folder / name):
        hashes = {path: sha256(data).hexdigest() for path, data in files.items()}
        try:
            make_folder(folder)
            for path, hash in hashes.items():
                _write_once(folder / hash, files[path])
            _write_once(folder / name, json.dumps(hashes).encode())
        except OSError as error:
            raise StoreError(f"Cannot keep the accepted tests in {folder}: {error.strerror}.") from error


def kept_files(folder: Path, name: str) -> dict[str, bytes] | None:
    """None if they were deleted."""
    try:
        hashes = json.loads((folder / name).read_bytes())
        return {path: (folder / hash).read_bytes() for path, hash in hashes.items()}
    except (OSError, ValueError):
        return None


@decoding()
def prune_kept_files(db: Connection, folder: Path) -> None:
    """Deletes the old files that no record and no held-back run names. It looks once a day."""
    stamp, now = folder / "pruned", time.time()
    with suppress(OSError):
        if stamp.exists() and stamp.stat().st_mtime > now - _DAY:
            return
        write_private(stamp, b"")
        old = {path.name for path in folder.iterdir() if path.stat().st_mtime < now - _SPARED_DAYS * _DAY}
        if not old:
            return
        bodies = (
            json.loads(body)
            for (body,) in db.execute("SELECT body FROM accepted WHERE key = ?", (TESTS_KEY,))
        )
        wanted = {body.get("files") or body["untracked"] for body in bodies}
        wanted |= {to_grounds(text).tests for (text,) in db.execute("SELECT DISTINCT grounds FROM runs")}
        wanted |= {path.name for path in folder.iterdir() if len(path.name) != _HASH_LENGTH} - old
        for name in old - wanted.union(*(_hashes(folder, name).values() for name in wanted)):
            (folder / name).unlink()


def _hashes(folder: Path, name: str) -> dict[str, str]:
    """The hash of each file that is kept under this name, by path."""
    with suppress(FileNotFoundError, IsADirectoryError, ValueError):
        return dict(json.loads((folder / name).read_bytes()))
    return {}


def _renewed(path: Path) -> bool:
    """Whether the file exists. If so, it counts as new for pruning."""
    with suppress(OSError):
        os.utime(path)
    return path.exists()


def _write_once(path: Path, data: bytes) -> None:
    if not _renewed(path):
        unfinished = path.with_suffix(f".{os.urandom(4).hex()}")
        write_private(unfinished, data)
        unfinished.replace(path)
