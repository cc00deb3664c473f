"""What a job's driver needs of the gate. None of it can grant a pass that no command earned."""

from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from pathlib import Path
from threading import Event

from featledger.gate.attempt import Attempt
from featledger.gate.checks import Checker
from featledger.gate.listener import Listener
from featledger.gate.note_files import note_path
from featledger.gate.review import restore_item
from featledger.gate.sweep import Sweep
from featledger.gate.transaction import Draft, change, require_writable
from featledger.gate.writes import ConcurrentWrite, Rewrite, read_if_there, write_all
from featledger.model import rules
from featledger.model.config import Config
from featledger.model.errors import WriteError
from featledger.model.grounds import OBJECTIONS
from featledger.model.items import State
from featledger.model.runs import Proof, Report
from featledger.model.snapshot import Snapshot
from featledger.notes.find import find_journal
from featledger.process.command import run_command
from featledger.project import Project
from featledger.store.runs import new_log


def run_setup(project: Project, config: Config, cancel: Event) -> str | None:
    """Runs the config's `setup` in a job's fresh worktree. Says what went wrong, if anything."""
    log = new_log(project.store.logs)
    outcome = run_command(
        config.setup,
        cwd=project.root,
        timeout=config.timeout,
        log=log,
        cancel=cancel,
        on_output=lambda _: None,
        env=config.env,
    )
    how = "did not finish" if outcome.stopped else f"failed with exit {outcome.exit_code}"
    return None if outcome.exit_code == 0 else f"{how}. Its output is in {log}."


def check_project(project: Project, cancel: Event, *, again: bool = False) -> Attempt | None:
    """Runs the project check alone. None if it is green, or there is none. `again` reuses no run."""
    require_writable(project)
    config = project.read_config()
    if config.check is None:
        return None
    with closing(Checker(project, config, project.head(), Listener(), cancel, None, force=again)) as checker:
        return checker.project_check()


def sweep_accepted(
    project: Project,
    snapshot: Snapshot,
    cancel: Event,
    keys: Collection[str] | None = None,
    again: Collection[str] = (),
) -> Report:
    """Rechecks what is passing or regressed, with no command that a person has not accepted.

    The items with the keys in `again` run even if they are verified.
    """
    require_writable(project)
    due = [
        entry
        for entry in snapshot.entries
        if rules.is_swept(entry) and entry.item.command and entry.accepted
        if entry.proof is not Proof.VERIFIED or entry.flipped or entry.key in again
        if keys is None or entry.key in keys
    ]
    if not due:
        return Report()
    return Sweep(project, snapshot, Listener(), cancel, None, False, 1).run(due, True, watched=False)


def take_back(project: Project, states: Mapping[str, State], regressed: Collection[str]) -> Snapshot:
    """Returns items to an unfinished state. A pass that was never committed leaves no regression behind.

    `regressed` are those that had regressed before, and so stay.
    """

    def apply(draft: Draft) -> None:
        for key, state in states.items():
            assert state is not State.PASSING
            draft.move(key, State.NOT_STARTED if state is State.UNKNOWN else state)
            meta = draft.branch_state.meta(key)
            meta.ours.pop("state", None)  # flipping it again is a new claim
            if key in regressed:
                meta.regressed = meta.regressed or "check"
            else:
                meta.regressed = None
                draft.branch_state.held.discard(key)

    return change(project, apply, undoable=False)


def restore_items(project: Project, keys: Collection[str]) -> Snapshot:
    """Undoes outside edits of these items, in favour of what a person accepted."""

    def apply(draft: Draft) -> None:
        for review in draft.snapshot.reviews:
            if review.key and review.key in keys and review.kind not in OBJECTIONS:
                restore_item(draft, review.key)

    return change(project, apply, undoable=False)


def put_back(project: Project, path: Path, data: bytes | None) -> None:
    """Overwrites a broken ledger or config with the earlier copy `data`. None removes the file."""
    require_writable(project)
    with project.store.writing():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            write_all([Rewrite(path, read_if_there(path), data)])
        except ConcurrentWrite:
            raise WriteError(f"Another program rewrote {path.name} as it was being put back.") from None


def journal_path(project: Project) -> Path:
    return note_path(project, find_journal, "progress.md")


def change_journal(project: Project, edit: Callable[[bytes, str], bytes]) -> None:
    """Edits the journal for a job. Unlike a person's note, the edit cannot be undone."""
    path = journal_path(project)
    change(
        project, lambda draft: draft.rewrite_file(path, lambda data: edit(data, path.name)), undoable=False
    )
