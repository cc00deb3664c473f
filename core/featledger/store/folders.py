"""Making the store's folders and files, which only their owner may read.

Hooks import this, so it loads nothing that Python has not loaded anyway.
"""

from __future__ import annotations

import errno
import os

_OTHERS = 0o077


def make_folder(path: str | os.PathLike[str]) -> None:
    """Makes a folder and its parents, but never `.git`: a project that was deleted must stay so."""
    folder = os.path.abspath(path)
    if not os.path.exists(folder):
        if folder.endswith(".git"):
            raise FileNotFoundError(errno.ENOENT, "its repository is gone", folder)
        make_folder(os.path.dirname(folder))
    os.makedirs(folder, 0o700, exist_ok=True)


def open_private(path: str | os.PathLike[str], flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, 0o600)


def write_private(path: str | os.PathLike[str], data: bytes) -> None:
    with open(path, "wb", opener=open_private) as file:
        file.write(data)


def make_private(folder: str | os.PathLike[str]) -> None:
    """Takes other users' rights from a folder that grants them any, and from all that is in it."""
    if os.stat(folder).st_mode & _OTHERS:
        from contextlib import suppress

        inside = (os.path.join(top, name) for top, *kinds in os.walk(folder) for name in kinds[0] + kinds[1])
        for path in (*inside, folder):
            with suppress(OSError):
                if path is folder or not os.path.islink(path):
                    os.chmod(path, os.stat(path).st_mode & 0o700)
