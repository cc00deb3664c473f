"""One run of the benchmark: what was asked for, and the projects that its sections share."""

import shutil
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

from bench import worked
from bench.peers import Peers, find_peers
from bench.programs import git
from bench.project import ITEMS, make_items, start_project

LARGE = 20_000


@dataclass
class Run:
    scratch: Path
    built: Path  # holds one worked project for each size
    sizes: list[int]
    chosen_rounds: int | None
    minutes: float | None
    job_sizes: list[int]
    _ready: set[int] = field(default_factory=set)

    def rounds(self, usual: int) -> int:
        return self.chosen_rounds or usual

    def rounds_at(self, size: int) -> int:
        """For whole processes, which take seconds in a large project."""
        return self.rounds(7 if size < LARGE else 3)

    @cached_property
    def peers(self) -> Peers | None:
        return find_peers(self.folder())

    def folder(self) -> Path:
        return Path(mkdtemp(dir=self.scratch))

    def new_project(self) -> Path:
        """One commit and no store."""
        root = self.folder()
        start_project(root, make_items(ITEMS))
        return root

    def worked_project(self, size: int) -> Path:
        """A copy, so that no section sees what another did."""
        original, root = self.built / str(size), self.folder()
        if not original.exists():
            print(f"(building a project of {size:,} items)")
            draft = Path(mkdtemp(dir=self.built))
            worked.build(draft, size)
            draft.rename(original)
        if size not in self._ready:
            worked.cache_history(original)
            self._ready.add(size)
        shutil.copytree(original, root, dirs_exist_ok=True)
        git(root, "update-index", "-q", "--refresh")
        worked.check(root, size)
        return root
