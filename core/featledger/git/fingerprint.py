"""The content fingerprint of the code and its environment.

Git's own hashes would not do: they depend on line-end filters, and `assume-unchanged` hides edits from them.
"""

import os
import stat
import time
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path

from featledger.git.environment import Environment
from featledger.model.hashing import sha256_for
from featledger.model.items import digest
from featledger.model.records import record
from featledger.model.runs import join_fingerprint
from featledger.store.cache import read_cache, write_cache

# A file written again within one tick of a coarse clock keeps its times.
_LARGEST_REWRITTEN = 1 << 20  # bytes
_SETTLED_NS = 2_000_000_000
_PIECE = 1 << 16  # bytes


@record
class Code:
    fingerprint: str
    hashes: Mapping[str, str]  # of the code alone: a run may change its environment

    def changed_in(self, later: "Code") -> list[str]:
        """The files of this code that `later` has altered or lost."""
        return [name for name, value in self.hashes.items() if later.hashes.get(name) != value]


def signature(status: os.stat_result) -> str:
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


class Fingerprinter:
    """Hashes the code, and reads a file only when its signature is new."""

    def __init__(self, root: Path, cache: Path | None) -> None:
        self._root = root
        self._cache = cache
        self._known: dict[str, str] | None = None

    def take(
        self,
        files: Mapping[str, os.stat_result],
        environment: Environment,
        salt: str,
        home: Path | None = None,
    ) -> Code:
        """`home` is the tree that this one borrowed its environment from."""
        roots = sorted({os.fsencode(self._root), os.fsencode(home or self._root)}, key=len, reverse=True)
        known = ((self._cache and read_cache(self._cache)) or {}) if self._known is None else self._known
        settled_before = time.time_ns() - _SETTLED_NS
        hashes: dict[str, str] = {}
        markers: dict[str, str] = {}
        settled, read = {}, 0
        for found, listed, left_out in ((hashes, files, []), (markers, environment.files, roots)):
            for name in sorted(listed):
                status = listed[name]
                key = signature(status) + name
                if not (content := known.get(key)):
                    read += status.st_size
                    content = _hash(self._root / name, status, left_out, read)
                found[name] = content
                if status.st_ctime_ns < settled_before:
                    settled[key] = found[name]
        self._known = settled
        if self._cache and settled != known:
            write_cache(self._cache, settled)
        around = digest(*sorted(environment.names), *markers, *markers.values())
        return Code(join_fingerprint(digest(salt, *hashes, *hashes.values()), around), hashes)


def _hash(path: Path, status: os.stat_result, left_out: Sequence[bytes], read: int) -> str:
    """Hashes a file without the paths `left_out`, in which a borrowed copy differs from its original.

    `read` is the number of bytes hashed so far, with this file's.
    """
    hashed = sha256_for(read)()
    try:
        if stat.S_ISLNK(status.st_mode):
            return digest("link", os.readlink(path))
        with path.open("rb") as file:
            if left_out and status.st_size < _LARGEST_REWRITTEN:
                hashed.update(reduce(lambda text, root: text.replace(root, b"\0"), left_out, file.read()))
            else:
                while piece := file.read(_PIECE):
                    hashed.update(piece)
    except OSError:
        return digest("unreadable", signature(status))
    return hashed.hexdigest()[:20] + ("x" if status.st_mode & stat.S_IXUSR else "")
