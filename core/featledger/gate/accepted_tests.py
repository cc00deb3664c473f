"""Accepting an item's tests, and putting the accepted ones back."""

import shutil
import time
from collections.abc import Collection
from contextlib import closing

from featledger.gate.effects import demote
from featledger.gate.transaction import Draft, change
from featledger.gate.writes import Rewrite, read_if_there
from featledger.model.errors import Refused, WriteError
from featledger.model.findings import FindingKind
from featledger.model.snapshot import Entry
from featledger.project import Project
from featledger.store.accepted_tests import forget_uncommitted
from featledger.store.folders import make_folder, write_private
from featledger.testsuites.check_changes import baseline, grown
from featledger.testsuites.check_files import overlay

_COPIES_KEPT = 100  # restores whose replaced files are kept


def put_tests_back(project: Project, keys: Collection[str]) -> list[str]:
    """For a job: restores the tests of those of these items that `test_changed` holds back.

    It needs no person, leaves them failing, and returns the paths that it wrote or deleted.
    """
    paths: list[str] = []

    def apply(draft: Draft) -> None:
        held = (
            e for e in draft.snapshot.entries if e.key in keys and FindingKind.TEST_CHANGED in e.objections
        )
        restore_tests(draft, list(held))
        paths[:] = [path.relative_to(project.root).as_posix() for path in draft.files]

    change(project, apply, undoable=False)
    return paths


def forget_discarded_tests(project: Project, paths: Collection[str]) -> None:
    """For a job that took uncommitted work out of the tree: its tests do not bind the next attempt."""
    head = project.head()
    place = project.branch_name(head), head.commit or ""
    with project.store.writing() as db:
        forget_uncommitted(db, project.name, project.store.accepted_tests, place, paths)


def accept_shown_tests(draft: Draft, entry: Entry) -> None:
    """Accepts the files that the held-back pass ran with, which are those that the review showed."""
    if (shown := draft.tests.kept(entry.grounds.tests)) is not None:
        draft.tests.accept(draft.reading.db, entry.key, entry.item, shown, by_person=True)


def restore_tests(draft: Draft, entries: Collection[Entry]) -> None:
    """Puts the accepted tests back, beside those that were added since. The items fail, as these did."""
    root = draft.reading.project.root
    writes: dict[str, bytes | None] = {}
    with closing(draft.tests) as files:
        for entry in entries:
            command = entry.item.command or ""
            today = files.today(command, entry.item.cwd)
            accepted = baseline(
                command, files.accepted(draft.reading.db, entry.key, entry.item)[0], today, files.names
            )
            today = files.with_dropped(today, accepted)
            # Where an addition is all that differs, it is what made the accepted tests pass.
            wanted = accepted if (more := grown(accepted, today)) == today else more
            for name, data in overlay(wanted, today, lambda name: writes.get(name, files.read(name))):
                if not (root / name).resolve().is_relative_to(root):
                    raise Refused(f"{name} now leads out of the project, so nothing was restored.")
                writes[name] = data
            demote(draft, entry)
    for name, data in writes.items():
        draft.files[root / name] = Rewrite(root / name, read_if_there(root / name), data)
    _keep_copies(draft, list(writes))


def _keep_copies(draft: Draft, names: Collection[str]) -> None:
    """Saves what is replaced, since it may never have been committed."""
    project = draft.reading.project
    folder = project.store.replaced_tests / f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9:09}"
    try:
        for name in names:
            if (before := draft.files[project.root / name].before) is not None:
                make_folder((folder / name).parent)
                write_private(folder / name, before)
    except OSError as error:
        raise WriteError(
            f"Could not keep a copy in {folder}: {error.strerror}. Nothing was changed."
        ) from error
    for old in sorted(folder.parent.glob("[0-9]*"))[:-_COPIES_KEPT]:
        if old != folder:
            shutil.rmtree(old, ignore_errors=True)
