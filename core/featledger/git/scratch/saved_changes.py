"""Archives of uncommitted changes, from which a scratch checkout rebuilds a tree that no commit holds."""

import json
import os
import shutil
import tarfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from featledger.git.scratch.checkout import Checkout

MOST_BYTES_EACH = 20_000_000  # before compression
MOST_BYTES_KEPT = 100_000_000
_SMALLEST = 100_000  # each counts as at least this, which also bounds their number


def save_changes(archive: Path, root: Path, commit: str | None, names: Sequence[str]) -> None:
    """Saves these paths as they are now, unless they are too large. Drops the oldest archives for room."""
    present = [name for name in names if os.path.islink(root / name) or os.path.isfile(root / name)]
    if sum(os.lstat(root / name).st_size for name in present) > MOST_BYTES_EACH:
        return
    headers = {"commit": commit or "", "changed": json.dumps(names)}
    partial = archive.with_suffix(f".{os.getpid()}")
    partial.touch(0o600)
    with tarfile.open(partial, "w:gz", compresslevel=1, pax_headers=headers) as tar:
        tar.addfile(tarfile.TarInfo("."))  # an archive of headers alone cannot be read
        for name in present:
            tar.inodes.clear()  # type: ignore[attr-defined]  # a hard link is saved as a file
            tar.add(root / name, name, recursive=False)
    partial.replace(archive)
    _prune(archive.parent)


def base_of(archive: Path) -> str | None:
    """The commit that the changes were made on; empty before the first. None if the archive is lost."""
    with suppress(OSError, EOFError, KeyError, tarfile.TarError), tarfile.open(archive) as tar:
        return tar.pax_headers["commit"]
    return None


def apply_changes(archive: Path, checkout: Checkout) -> None:
    """Makes the saved changes in a checkout of their base. Raises OSError."""
    try:
        with tarfile.open(archive) as tar:
            for place in (checkout.root / name for name in json.loads(tar.pax_headers["changed"])):
                if checkout.holds(place) and (place.is_symlink() or place.is_file()):
                    place.unlink()
            for member in tar:
                if member.name != "." and checkout.holds(place := checkout.root / member.name):
                    _write(tar, member, place)
                    checkout.relocate_link(place)
    except (EOFError, tarfile.TarError) as error:
        raise OSError(f"{archive} is damaged") from error


def _write(tar: tarfile.TarFile, member: tarfile.TarInfo, place: Path) -> None:
    shutil.rmtree(place, ignore_errors=True)  # a file took a folder's place
    place.parent.mkdir(parents=True, exist_ok=True)
    if member.issym():
        place.symlink_to(member.linkname)
    elif content := tar.extractfile(member):
        place.write_bytes(content.read())
        place.chmod(member.mode)


def _prune(folder: Path) -> None:
    room = MOST_BYTES_KEPT
    archives = [(path.stat(), path) for path in folder.iterdir()]
    for status, path in sorted(archives, key=lambda each: each[0].st_mtime, reverse=True):
        room -= max(status.st_size, _SMALLEST)
        if room < 0:
            path.unlink()
