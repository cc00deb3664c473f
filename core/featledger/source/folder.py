"""A project's code where there may be no ledger, and no git."""

import os
from pathlib import Path

from featledger.git.code_files import code_filter, list_code
from featledger.git.repository import find_repository, is_ignored
from featledger.model.config import Config


class Folder:
    read_only = True

    def __init__(self, root: Path, in_git: bool) -> None:
        self.root = root
        self._in_git = in_git

    @staticmethod
    def around(start: Path) -> "Folder":
        """The folder at the root that a project would have, so that commands run from the same place."""
        start = start.resolve()
        repository = find_repository(start)
        if repository is None or (start != repository.root and is_ignored(repository.root, f"{start}/")):
            return Folder(start, False)
        return Folder(repository.root, True)

    def cache(self, name: str) -> Path | None:
        """It has no store to keep one in."""
        return None

    def code_files(self, config: Config) -> dict[str, os.stat_result]:
        files = list_code(self.root, self._in_git, code_filter(lambda _: False, config.ignore))
        return files if self._in_git else self._unignored(files)

    def _unignored(self, files: dict[str, os.stat_result]) -> dict[str, os.stat_result]:
        from pathspec import GitIgnoreSpec

        for rules in [name for name in files if name.rpartition("/")[2] == ".gitignore"]:
            if rules not in files:
                continue
            try:
                text = (self.root / rules).read_text(encoding="utf-8-sig", errors="replace")
                ignores = GitIgnoreSpec.from_lines(text.splitlines()).match_file
            except (OSError, ValueError):  # git too passes over rules that it cannot read
                continue
            folder = rules.removesuffix(".gitignore")
            files = {
                name: status
                for name, status in files.items()
                if not (name.startswith(folder) and ignores(name[len(folder) :]))
            }
        return files
