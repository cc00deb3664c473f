"""Making the store's folders. Hooks import this, so it loads nothing that Python has not loaded anyway."""

from __future__ import annotations

import errno
import os


def make_folder(path: str | os.PathLike[str]) -> None:
    """Makes a folder and its parents, but never `.git`: a project that was deleted must stay so."""
    missing = os.path.abspath(path)
    while not os.path.exists(missing):
        if missing.endswith(".git"):
            raise FileNotFoundError(errno.ENOENT, "its repository is gone", missing)
        missing = os.path.dirname(missing)
    os.makedirs(path, exist_ok=True)
