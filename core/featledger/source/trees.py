"""The project's source files as syntax trees. Nothing here imports or runs them."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from posixpath import join
from typing import TYPE_CHECKING

from featledger.model.records import record
from featledger.source.nodes import descendants
from featledger.source.paths import folders_above

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from featledger.model.config import Config
    from featledger.project import Project
    from featledger.source.folder import Folder

MAX_BYTES = 1_000_000

_LANGUAGES = {
    ".py": "python",
    ".go": "go",
    ".rb": "ruby",
    ".rs": "rust",
    ".tsx": "tsx",
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
}


@record
class Source:
    name: str  # relative to the root
    text: str
    tree: SgNode

    def nodes(self, *kinds: str) -> list[SgNode]:
        return descendants(self.tree, *kinds)


class Sources:
    """The files that count as the project's code, so none that git or the config ignores."""

    def __init__(self, project: Project | Folder, config: Config) -> None:
        self.root, self.config = project.root, config
        self.cache, self.may_cache = project.cache, not project.read_only
        self._names = dict.fromkeys(sorted(project.code_files(config)))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def text(self, name: str) -> str:
        """A file's text. Empty for one that is missing, huge or unreadable."""
        return read_source(self.root / name) if name in self else ""

    def parse(self, name: str) -> Source | None:
        return parse_text(name, self.text(name)) if language_of(name) else None

    def nearest(self, name: str, *markers: str) -> str | None:
        """The closest folder above a file that holds one of `markers`; "" is the root."""
        return next((up for up in folders_above(name) if any(join(up, m) in self for m in markers)), None)


def read_source(path: Path) -> str:
    """A file's text. Empty for one that is missing, huge or unreadable."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            return ""
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def parse_text(name: str, text: str) -> Source | None:
    from ast_grep_py import SgRoot  # judging a check loads this module, and parses nothing

    language = language_of(name)
    return Source(name, text, SgRoot(text, language).root()) if language and text else None


def language_of(name: str) -> str | None:
    return _LANGUAGES.get(PurePosixPath(name).suffix)
