"""From the folders that a person named to one site for each project."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from featledger.model.errors import FeatledgerError, LedgerNotFound, SeveralLedgers
from featledger.project import Project, open_project


@dataclass(eq=False)
class Site:
    """A folder, with its project or the reason why it has none."""

    folder: Path  # as it was named
    read_only: bool
    name: str = ""
    project: Project | None = None
    problem: str | None = None

    def open(self) -> None:
        try:
            self.project, self.problem = open_project(self.folder, read_only=self.read_only), None
        except SeveralLedgers:
            self.problem = "No ledger here, but several projects below. Name each of them."
        except LedgerNotFound:
            self.problem = "No ledger. Open this folder alone to start one."
        except (FeatledgerError, OSError) as error:
            self.problem = str(error)

    @property
    def root(self) -> Path:
        return self.project.root if self.project else self.folder.resolve()


def open_sites(folders: Sequence[Path], read_only: bool = False) -> list[Site]:
    """In the order given. A project that is named twice, by any path, keeps its first place."""
    found: dict[Hashable, Site] = {}
    for folder in folders:
        site = Site(folder, read_only)
        site.open()
        found.setdefault((site.root, site.project and site.project.name), site)
    sites = list(found.values())
    paths = [_path_to_name(site, sites) for site in sites]
    for site, path in zip(sites, paths, strict=True):
        site.name = _shortest_ending(path, paths)
    return sites


def _path_to_name(site: Site, sites: Sequence[Site]) -> Path:
    """Projects that share a repository go by the folders of their ledgers."""
    shares = any(other is not site and other.root == site.root for other in sites)
    return site.project.ledger.parent if shares and site.project else site.root


def _shortest_ending(path: Path, paths: Sequence[Path]) -> str:
    for length in range(1, len(path.parts)):
        ending = path.parts[-length:]
        if not any(other != path and other.parts[-length:] == ending for other in paths):
            return "/".join(ending)
    return str(path)
