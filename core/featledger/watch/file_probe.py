"""Looking at a file that may not be there, without reading it."""

import os

from featledger.git.fingerprint import signature


def signature_at(path: str | os.PathLike[str]) -> str | None:
    try:
        return signature(os.stat(path))
    except OSError:
        return None


def modified_at(path: str | os.PathLike[str]) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0.0
