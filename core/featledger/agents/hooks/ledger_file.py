"""The ledger as a file: neither deleted, nor hidden behind another that the search finds first."""

import os
from pathlib import Path

from featledger.agents.hooks.advice import ADD, ASK
from featledger.agents.hooks.after_tool import changed_by_git, went_around
from featledger.agents.hooks.edit_result import left_by
from featledger.agents.hooks.event import Event, ProjectInfo
from featledger.agents.hooks.prefilter import read_last_scan
from featledger.git.repository import find_repository, list_files
from featledger.ledger.find import read_bytes
from featledger.ledger.reader import parse_ledger
from featledger.model.errors import GitError, LedgerError


def deny_rival(place: ProjectInfo, event: Event, path: str) -> str | None:
    """A file of that name which is no ledger, such as a list of feature flags, is allowed."""
    before = read_bytes(Path(path)) if os.path.isfile(path) else b""
    try:
        parse_ledger(left_by(event, lambda each: os.path.abspath(each) == path, before) or b"", path)
    except LedgerError:
        return None
    rival, ours = (os.path.relpath(each, place.root) for each in (path, place.ledger))
    return f"{rival} would hide the ledger, {ours}, so it was not written. {ADD}"


def caught_displacing(former: ProjectInfo, place: ProjectInfo | None) -> str | None:
    """The ledger that is found after a call is not the one that was found before it."""
    root, name = Path(former.root), os.path.relpath(former.ledger, former.root)
    if place and place.ledger.lower() in former.rivals and os.path.exists(former.ledger):
        culprit = os.path.relpath(place.ledger, root)
        line = f"{culprit} now hides {name}, which is the ledger. Take it away. {ADD}"
    elif os.path.exists(former.ledger) or not root.is_dir():
        return None
    elif place and _is_tracked(Path(place.ledger)) and not _is_tracked(Path(former.ledger)):
        return None  # a rival was taken away
    else:
        culprit, line = name, f"The ledger {name} was deleted or moved. Put it back. {ASK}"
    repository = find_repository(root)
    old = read_last_scan(former.store, former.root).get("commit")
    by_git = changed_by_git(root, old, repository.head().commit) if repository else ()
    return None if culprit in by_git else went_around([line])


def _is_tracked(path: Path) -> bool:
    try:
        return bool(list_files(path.parent, globs=[path.name]))
    except GitError:
        return False
