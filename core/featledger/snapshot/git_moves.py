"""Keeping a branch's state true when git moves the work: a stash, a discard, a branch made anew."""

from featledger.git.restores import branch_log, is_applied, stash_holding, was_put_back
from featledger.model.config import Config
from featledger.model.items import Item, State
from featledger.model.runs import Verdict, code_part
from featledger.model.snapshot import Head
from featledger.project import Project
from featledger.store.branches import BranchState
from featledger.store.database import Connection


def birth_of(project: Project, head: Head, branch_state: BranchState | None) -> tuple[str, bool]:
    """What marks this branch's creation, and whether the state is that of a deleted branch of its name."""
    if not (project.repository and head.branch):
        return "", False
    birth, commits = branch_log(project.repository, head.branch)
    if not (birth and branch_state and branch_state.commit):
        return birth, False
    return birth, branch_state.birth not in ("", birth) or branch_state.commit not in commits


def note_put_back(project: Project, branch_state: BranchState, head: Head) -> set[str] | None:
    """If git took the uncommitted work away, let go of what that work had earned. None if it did not.

    Returns the keys whose loss still counts: all of them, unless a stash keeps them.
    """
    repository = project.repository
    if not (repository and was_put_back(repository, project.name)):
        return None
    stash = stash_holding(repository, project.name, branch_state.data)
    # A commit also leaves the file as the index has it.
    if not stash and branch_state.commit != head.commit:
        return None
    if stash:
        branch_state.stash = [stash, *(key for key in branch_state.held if not branch_state.peek(key).flip)]
    for key, meta in branch_state.metadata.items():
        if stash:
            meta.ours = {}
        elif key in branch_state.held:
            meta.ours.pop("state", None)
    branch_state.held.clear()
    return set() if stash else set(branch_state.keys)


def note_stash_applied(project: Project, branch_state: BranchState) -> None:
    """The passes that come back with their stash are no new claims."""
    if project.repository and branch_state.stash:
        stash, *keys = branch_state.stash
        back = [key for key in keys if branch_state.peek(key).flip]
        if back and is_applied(project.repository, stash):
            branch_state.stash = []
            branch_state.held.update(back)
            for key in back:
                branch_state.meta(key).flip = []


def forget_undone_failures(
    project: Project, db: Connection, config: Config, branch_state: BranchState, items: dict[str, Item]
) -> None:
    """Clear each regression whose demotion git took back together with the code that had failed."""
    back = [
        key
        for key, item in items.items()
        if item.state is State.PASSING and branch_state.peek(key).regressed == "check"
    ]
    code = code_part(project.code(config).fingerprint) if back else ""
    for key in back:
        failures = (run for run in project.runs(db).of(key) if run.verdict is Verdict.FAIL)
        if all(code not in (code_part(run.code), code_part(run.code_after)) for run in failures):
            meta = branch_state.meta(key)
            meta.regressed, meta.blame = None, None
