"""What a control runs, and the code that it runs on."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from featledger.controls.proxy import Breakage
from featledger.model.text import name_some
from featledger.project import Project
from featledger.testsuites.folder import check_folder


class Check(NamedTuple):
    id: str  # an item's, or PROJECT_CHECK
    command: str
    timeout: float
    cwd: str | None = ""  # as the item names it. None for the project check, which runs at the root

    def folder(self, project: Project, root: Path) -> Path:
        """Where it runs in the project's tree or in a checkout. Raises NoSuchFolder."""
        if self.cwd is None:
            return root
        return check_folder(root, root / project.home.relative_to(project.root), self.command, self.cwd)


class OtherCode(NamedTuple):
    commit: str  # empty before the first commit
    saved: Path | None = None  # an archive of changes to make in it
    uncommitted: tuple[str, ...] = ()  # the paths to take from the user's tree
    files: tuple[tuple[str, bytes | None], ...] = ()  # written last, by path from the root. None deletes
    label: str = ""  # follows the item's id in the panel, as in "F3 without its feature"
    edition: int = 0  # differs once an uncommitted file was edited again
    leftovers: tuple[str, ...] = ()  # ignored files to take from the user's tree, after `setup`
    proxied: bool = False  # its servers stand behind our proxy
    watched: bool = False  # the proxy has each page report whether it is blank
    breakage: Breakage | None = None  # the request that the proxy breaks

    @property
    def name(self) -> str:
        return self.commit[:7] + " with uncommitted changes" * bool(self.uncommitted) or "the first code"

    @property
    def content(self) -> "OtherCode":
        """The same code under any label."""
        return self._replace(label="")

    def title(self, ids: Sequence[str]) -> str:
        return f"{name_some(ids, 2)} {self.label or f'at {self.name}'}"
