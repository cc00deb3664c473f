"""The files that a text names, and what became of them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from featledger.git.diffs import INDEX, diff, every_name, recent_changes
from featledger.git.repository import list_files
from featledger.model.config import Config
from featledger.model.errors import GitError
from featledger.model.regex import Regex
from featledger.project import Project
from featledger.source.trees import Sources

PATH = Regex(r"(?<![\w./@*$~:-])[\w.@-][\w./@-]{0,200}\.[A-Za-z]\w{0,6}(?![\w/*-])")
PROSE_AND_DATA = (".md", ".mdx", ".txt", ".rst", ".log", ".json", ".jsonl", ".lock")
_MOST_COMMITS = 2000
_REMOVAL = Regex(
    r"\b(?:(?:re)?mov|delet|renam|replac|migrat|extract|split|drop|retir)"
    r"|no longer|not exist|!\s*(?:test|\[|-[ef])",
    re.IGNORECASE,
)


def is_about_removal(text: str) -> bool:
    """Whether the text may tell of the very work that took a file away."""
    return _REMOVAL.search(PATH.sub("", text)) is not None


class NamedFiles:
    """Looks up names, from the root, in the tree and in git's history. Each is read when first needed."""

    def __init__(self, project: Project, config: Config) -> None:
        self._project, self._config = project, config

    @cached_property
    def sources(self) -> Sources:
        return Sources(self._project, self._config)

    def exists(self, name: str) -> bool:
        return os.path.lexists(self._project.root / name)

    def is_elsewhere(self, name: str) -> bool:
        """Whether the path exists under another folder, since people and runners shorten paths."""
        others = self._by_base.get(os.path.basename(name), ())
        return any(f"/{other}".endswith(f"/{name}") for other in others)

    def is_gone(self, name: str) -> bool:
        """Whether git saw it deleted or renamed."""
        return name in self._moves and not self.exists(name)

    def renamed_to(self, name: str) -> str | None:
        seen = set()
        while name not in seen and (now := self._moves.get(name)):
            if self.exists(now):
                return now
            seen.add(name)
            name = now
        return None

    def never_existed(self, name: str) -> bool:
        """Whether no code or folder was ever called anything like this, anywhere and in any language."""
        stem = _stem(os.path.basename(name))
        return not (self.exists(name) or stem in self._stems or stem in self._former_stems)

    @cached_property
    def _stems(self) -> set[str]:
        return {stem for name in self.sources for stem in _stems(name)}

    @cached_property
    def _former_stems(self) -> frozenset[str]:
        commit = self._project.head().commit
        return _committed_stems(self._project.root, commit) if commit else frozenset()

    @cached_property
    def _moves(self) -> dict[str, str | None]:
        """What last became of each name that git saw go: its new name, or None."""
        if self._project.repository is None:
            return {}
        root = self._project.root
        moves: dict[str, str | None] = {}
        with suppress(GitError):  # as before the first commit
            moves |= dict.fromkeys(list_files(root, "deleted"))
            staged = diff(root, "HEAD", INDEX, renames=True)
            for each in staged + recent_changes(root, _MOST_COMMITS, moves=True):
                if each.status in "RD":
                    moves.setdefault(each.old_path, each.path if each.status == "R" else None)
        return moves

    @cached_property
    def _by_base(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.sources:
            names.setdefault(os.path.basename(name), []).append(name)
        return names


@lru_cache(maxsize=1)
def _committed_stems(root: Path, commit: str) -> frozenset[str]:
    return frozenset(stem for name in every_name(root, commit) for stem in _stems(name))


def _stems(name: str) -> Iterator[str]:
    return (_stem(part) for part in name.split("/") if not part.endswith(PROSE_AND_DATA))


def _stem(base: str) -> str:
    """The same for TaskBoard.tsx and task_board.py."""
    return re.sub(r"[\W_]", "", os.path.splitext(base)[0]).casefold()
