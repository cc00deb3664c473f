"""Carrying out a plan: all of it, or none."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from featledger.agents.setup.changes import Change, Plan
from featledger.agents.setup.receipt import Receipt
from featledger.gate.permissions import require_person
from featledger.gate.review import accept
from featledger.gate.transaction import require_writable
from featledger.gate.writes import ConcurrentWrite, Rewrite, read_if_there, take_back, write_all
from featledger.model.agent_detection import agent_marker
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import LedgerError, WriteError
from featledger.model.reviews import CONFIG_KEY
from featledger.snapshot.build import take_snapshot


def apply_plan(plan: Plan) -> None:
    """Carries out a confirmed plan. If a person confirmed it, the config in it counts as accepted."""
    project = plan.project
    require_writable(project)
    if plan.uninstalls:
        require_person("uninstall featledger")
    with ExitStack() as undo:
        for change in plan.changes:
            try:
                _apply(change, undo)
            except ConcurrentWrite:
                name = plan.name(change.path)
                raise WriteError(f"{name} changed after it was shown, so nothing was done.") from None
            except OSError as error:
                raise WriteError(f"Could not write {change.path}: {error.strerror}.") from error
        receipt = Receipt(project)
        (receipt.forget if plan.uninstalls else receipt.record)(plan.changes)
        undo.pop_all()
    _remove_empty_folders(project.root, (change.path for change in plan.changes if change.after is None))
    if not agent_marker():
        _accept_config(plan)


def _apply(change: Change, undo: ExitStack) -> None:
    path, before = change.path, change.before
    for folder in reversed([folder for folder in path.parents if not folder.exists()]):
        folder.mkdir()
        undo.callback(_remove_empty_folders, folder.parent, [folder / path.name])
    if change.aside and change.after is not None:
        _move(path, change.aside, undo)
        before = None
    if change.after is None:
        undo.callback(_set_mode, path, path.stat().st_mode)
    rewrite = Rewrite(path, before, change.after)
    write_all([rewrite])
    undo.callback(take_back, [rewrite])
    if change.executable and before is None:
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)
    if change.aside and change.after is None:
        _move(change.aside, path, undo)


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    if os.path.lexists(target):
        raise ConcurrentWrite
    source.rename(target)
    undo.callback(target.rename, source)


def _set_mode(path: Path, mode: int) -> None:
    with suppress(OSError):
        path.chmod(mode)


def _remove_empty_folders(root: Path, removed: Iterable[Path]) -> None:
    for path in removed:
        with suppress(OSError):
            for folder in path.parents:
                if root not in folder.parents or ".git" in folder.relative_to(root).parts:
                    break
                folder.rmdir()


def _accept_config(plan: Plan) -> None:
    path = (plan.project.root / CONFIG_NAME).resolve()
    for change in (change for change in plan.changes if change.path == path):
        with suppress(LedgerError):  # uninstalling needs no ledger
            reviews = [review for review in take_snapshot(plan.project).reviews if review.key == CONFIG_KEY]
            if reviews and read_if_there(path) == change.after:
                accept(plan.project, reviews)
