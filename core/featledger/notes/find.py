"""Where the backlog and the journal are looked for."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from featledger.model.regex import Regex

_AGENT_FOLDERS = (".agent", ".agents", ".claude", ".harness", ".ralph", "harness", "docs")
_JOURNAL_FOLDERS = ("progress", "handoff")
_BACKLOG = Regex(r"backlog\.(md|txt)")
_JOURNALS = (  # best first
    Regex(r"(claude[-_])?progress\.(md|txt)"),
    Regex(r"(.+[-_])?progress([-_](log|notes))?\.(md|txt)"),
    Regex(r"(journal|session[-_]log|work[-_]?log)\.(md|txt)"),
)

_Rank = Callable[[str, str], int | None]


def note_folders(root: Path, ledger: Path) -> tuple[Path, ...]:
    """The folders searched for a backlog or a journal, best first, existing or not."""
    homes = dict.fromkeys([ledger.parent, root, *(root / name for name in _AGENT_FOLDERS)])
    inner = (home / name for home in homes for name in _JOURNAL_FOLDERS)
    return tuple(dict.fromkeys([*homes, *inner]))


def find_backlog(root: Path, ledger: Path) -> Path | None:
    return _find(root, ledger, _backlog_rank)


def find_journal(root: Path, ledger: Path) -> Path | None:
    return _find(root, ledger, _journal_rank)


def is_note(relative_path: str, ledger_relative: str) -> bool:
    """Whether a path has a backlog's or a journal's name in a folder where we look."""
    if not relative_path.lower().endswith((".md", ".txt")):
        return False
    path = PurePosixPath(relative_path)
    named = any(rank(path.parent.name, path.name) is not None for rank in (_backlog_rank, _journal_rank))
    return named and Path(path.parent) in note_folders(Path(), Path(ledger_relative))


def _backlog_rank(_folder: str, name: str) -> int | None:
    return 0 if _BACKLOG.fullmatch(name.lower()) else None


def _journal_rank(folder: str, name: str) -> int | None:
    if (folder, name.lower()) == ("progress", "history.md"):
        return 0
    return next((rank for rank, names in enumerate(_JOURNALS) if names.fullmatch(name.lower())), None)


def _find(root: Path, ledger: Path, rank: _Rank) -> Path | None:
    for folder in note_folders(root, ledger):
        with suppress(OSError):
            ranked = [(r, name) for name in os.listdir(folder) if (r := rank(folder.name, name)) is not None]
            for _, name in sorted(ranked):
                if (folder / name).exists() and not (folder / name).is_dir():
                    return folder / name
    return None
