"""What `init` manages, and what it would do about it."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from featledger.project import Project


class ManagedFile(NamedTuple):
    """How to add and remove our share of one file. None stands for no file."""

    path: Path
    add: Callable[[bytes | None], bytes | None]
    remove: Callable[[bytes], bytes | None] | None  # None for what is never taken out
    executable: bool = False


@dataclass(frozen=True, slots=True)
class Change:
    path: Path
    before: bytes | None
    after: bytes | None
    executable: bool = False  # the mode of a new file; any other keeps its own
    original: bytes | None = None  # the file with nothing of ours in it
    aside: Path | None = None  # where the old file moves to or, when ours goes, comes back from
    context: int = 2  # the lines that its diff shows around a change

    @property
    def action(self) -> str:
        if self.aside:
            return "restore" if self.after is None else "wrap"
        return "create" if self.before is None else "remove" if self.after is None else "change"

    def diff(self, name: str) -> str:
        # What moves aside is not changed, and may be a binary.
        before = None if self.action == "wrap" else self.before
        old, new = (
            [line.decode(errors="replace") for line in (data or b"").splitlines()]
            for data in (before, self.after)
        )
        source = "/dev/null" if before is None else f"a/{name}"
        target = "/dev/null" if self.after is None else f"b/{name}"
        return "\n".join(difflib.unified_diff(old, new, source, target, lineterm="", n=self.context))


@dataclass(frozen=True, slots=True)
class Plan:
    project: Project
    changes: tuple[Change, ...]
    notes: tuple[str, ...]  # what was left alone, and why
    agents: tuple[str, ...] = ()
    still_needed: tuple[str, ...] = ()
    uninstalls: bool = False

    def name(self, path: Path) -> str:
        root = self.project.root
        return str(path.relative_to(root) if path.is_relative_to(root) else path)
