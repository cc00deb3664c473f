"""What checks leave in FEATLEDGER_ARTIFACTS, and the pictures of walk-throughs and claims.

Each run has a folder that is named like its log, and is made only if there is something to keep.
"""

import os
import re
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from featledger.model.items import digest
from featledger.model.pictures import Picture
from featledger.model.secrets import mask
from featledger.model.text import one_line
from featledger.store.folders import make_folder, open_private

ARTIFACTS_VARIABLE = "FEATLEDGER_ARTIFACTS"
BYTES_KEPT = 300_000_000
BYTES_PER_RUN = 50_000_000
FILES_PER_RUN = 500
_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_UNRECORDED_SECONDS = 24 * 3600  # how long `prove` may wait for a person before its pictures go
_CLAIM = ".claim-"  # in a folder's name, before a digest of the item
_NUMBERED = re.compile(r"\d+[ ._-]+(?=.)")


def artifacts_of(log: Path) -> Path:
    """The folder of the run that has this log in the store."""
    return log.parent.with_name("artifacts") / log.stem


def log_of(artifacts: Path) -> Path:
    """The log with which a run must be recorded to own this folder."""
    return artifacts.parent.with_name("logs") / f"{artifacts.name}.log"


def claim_folder(log: Path, ledger: str, key: str) -> Path:
    """A folder for a claim, which has no run. `log` is a new one, and only gives it a name."""
    return artifacts_of(log).with_suffix(_CLAIM + digest(ledger, key))


def keep_artifacts(left: Path, into: Path | None) -> None:
    """Copies the plain files that a check left, pictures first, as far as one run has room."""
    if into is None:
        return
    room = BYTES_PER_RUN
    files = sorted(_files(left), key=lambda file: (not _is_picture(file[0]), _in_order(file[0])))
    for path, size in files[:FILES_PER_RUN]:
        if size <= room:
            with suppress(OSError):
                _copy(path, into / str(path.relative_to(left)).encode(errors="replace").decode())
                room -= size


@contextmanager
def copies_of(pictures: Sequence[Path], into: Path) -> Iterator[list[str]]:
    """Copies a person's pictures, and removes the copies if the block fails.

    It gives the copies' paths, or the original's where one cannot be kept.
    """
    kept, room = [], BYTES_PER_RUN
    for number, path in enumerate(pictures, 1):
        kept.append(str(path))
        with suppress(OSError):
            if (size := path.stat().st_size) <= room:
                _copy(path, copy := into / f"{number}-{path.name}")
                kept[-1], room = str(copy), room - size
    try:
        yield kept
    except Exception:
        _remove(into, ignore_errors=True)
        raise


def pictures_in(folder: Path | None) -> tuple[Picture, ...]:
    """The pictures in a run's folder, ordered by their names."""
    paths = [path for path, _ in _files(folder) if _is_picture(path)] if folder else []
    return tuple(map(picture_at, sorted(paths, key=_in_order)))


def picture_at(path: Path) -> Picture:
    number = _NUMBERED.match(path.stem)
    return Picture(path.absolute(), one_line(mask(path.stem[number.end() if number else 0 :])))


def prune_artifacts(top: Path, runs: Iterable[tuple[str, object]]) -> None:
    """Drops the oldest folders beyond the cap, and those of forgotten runs.

    `runs` are the recorded logs' names, each with its series. The last pictures of each series are spared,
    as are those of each item's last claim.
    """
    series = {(Path(log).stem, each) for log, each in runs}
    try:
        folders = {name: list(_files(top / name)) for name in sorted(os.listdir(top), reverse=True)}
    except OSError:
        return
    series |= {(name, name.partition(_CLAIM)[2]) for name in folders if _CLAIM in name}
    pictured = {name for name, files in folders.items() if any(_is_picture(path) for path, _ in files)}
    last = {each: name for name, each in sorted(series, key=lambda pair: pair[0]) if name in pictured}
    spared = {path: size for name in last.values() for path, size in folders[name] if _is_picture(path)}
    # However much is spared, the newest run stays whole.
    room, owned = max(BYTES_KEPT - sum(spared.values()), BYTES_PER_RUN), {name for name, _ in series}
    for name, files in folders.items():
        others = {path: size for path, size in files if path not in spared}
        with suppress(OSError):
            is_wanted = name in owned or time.time() - (top / name).stat().st_mtime < _UNRECORDED_SECONDS
            room -= sum(others.values()) if is_wanted else 0
            if is_wanted and room >= 0:
                continue
            if len(others) == len(files):
                _remove(top / name)
            else:
                for path in others:
                    path.unlink()


def _files(folder: Path) -> Iterator[tuple[Path, int]]:
    """The plain files in and below a folder, with their sizes. No link is followed."""
    folders = [] if os.path.islink(folder) else [str(folder)]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for each in entries:
                if each.is_dir(follow_symlinks=False):
                    folders.append(each.path)
                elif each.is_file(follow_symlinks=False):
                    yield Path(each.path), each.stat(follow_symlinks=False).st_size


def _remove(folder: Path, ignore_errors: bool = False) -> None:
    import shutil  # late: it loads every compression library

    shutil.rmtree(folder, ignore_errors)


def _copy(source: Path, target: Path) -> None:
    import shutil

    with open(os.open(source, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError(f"{source} is no plain file")
        make_folder(target.parent)
        try:
            with open(target, "wb", opener=open_private) as copy:
                shutil.copyfileobj(file, copy)
        except OSError:
            target.unlink(missing_ok=True)
            raise


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def _in_order(path: Path) -> str:
    """Sorts step 2 before step 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path))
