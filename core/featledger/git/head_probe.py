"""Asking where HEAD is, often and without starting a process."""

from contextlib import suppress

from featledger.git.repository import Repository


class HeadProbe:
    def __init__(self, repository: Repository | None) -> None:
        self._repository = repository
        self._repo = None
        if repository:
            # GitPython is slow to import, and raises on import where there is no git.
            from git import GitError, Repo

            with suppress(GitError):
                self._repo = Repo(repository.root)

    def read(self) -> object:
        """A value that changes with every commit and every switch of branch."""
        if self._repo is None:
            return None
        head = self._repo.head
        try:
            return head.dereference_recursive(self._repo, "HEAD"), head.is_detached or head.reference.path
        except (ValueError, TypeError, OSError):
            # No commit yet, or references in a format that only git itself reads.
            return self.moved_at()

    def moved_at(self) -> float:
        """When HEAD last moved, as far as its log tells."""
        if self._repository:
            for name in ("logs/HEAD", "reftable/tables.list"):
                with suppress(OSError):
                    return (self._repository.git_dir / name).stat().st_mtime
        return 0.0
