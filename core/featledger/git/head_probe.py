"""Asking where HEAD is, often and without starting a process."""

import os
from contextlib import suppress

from featledger.git.fingerprint import signature
from featledger.git.repository import Repository
from featledger.model.snapshot import Head


class HeadProbe:
    def __init__(self, repository: Repository | None) -> None:
        self._repository, self._head = repository, Head()
        self._seen: object = None

    def read(self) -> Head:
        """HEAD, which is read again only when a file that may hold it has changed."""
        if repository := self._repository:
            own, common = repository.git_dir, repository.common_dir
            files = (
                f"{own}/HEAD",
                f"{common}/refs/heads/{self._head.branch}",
                f"{common}/packed-refs",
                f"{own}/reftable/tables.list",
                f"{common}/reftable/tables.list",
            )
            if (seen := [*map(_signature, files)]) != self._seen:
                self._seen, self._head = seen, repository.head()
        return self._head

    def moved_at(self) -> float:
        """When HEAD last moved, as far as its log tells."""
        if self._repository:
            for name in ("logs/HEAD", "reftable/tables.list"):
                with suppress(OSError):
                    return (self._repository.git_dir / name).stat().st_mtime
        return 0.0


def _signature(path: str) -> str | None:
    with suppress(OSError):
        return signature(os.stat(path))
    return None
