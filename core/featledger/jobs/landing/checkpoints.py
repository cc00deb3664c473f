"""Trying commits out in the job's tree so that a kill loses nothing and no unproven commit is on a branch.

A trial runs on a detached HEAD. The job's progress names the checkpoint that the tree and the branch are to
come to, so going back, going on and recovering from a kill are one operation.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from featledger.git import picks, worktrees
from featledger.git.commits import find_commit
from featledger.git.diffs import changed_files
from featledger.git.fast_forward import move_ref
from featledger.git.repository import status
from featledger.jobs import commits
from featledger.jobs.context import JobContext
from featledger.jobs.landing.records import laid_over
from featledger.jobs.progress import Checkpoint
from featledger.model.errors import GitError
from featledger.model.snapshot import Head
from featledger.notes.find import find_backlog, find_journal
from featledger.project import Project
from featledger.snapshot.observation import observe
from featledger.store.branches import forget_branch, save_branch_state, unpack_branch_state


def record_names(project: Project) -> list[str]:
    """The ledger, the backlog and the journal, whether git knows them or not."""
    notes = (find(project.root, project.ledger) for find in (find_backlog, find_journal))
    return [project.name, *(path.relative_to(project.root).as_posix() for path in notes if path)]


def take(project: Project) -> Checkpoint:
    with project.store.reading() as db:
        reading = observe(project, db, project.read_config(), seed=False)
    assert reading and reading.head.commit
    tree = worktrees.write_tree(project.root, {*_uncommitted(project), *record_names(project)})
    return Checkpoint(commit=reading.head.commit, tree=tree, marks=reading.branch_state.packed())


def go_back(project: Project, point: Checkpoint) -> None:
    """Makes the tree, and what the store knows of its ledger, as they were. HEAD stays detached."""
    root = project.root
    worktrees.move_head(root, None, project.head().commit or point.commit)
    picks.reset_hard(root, point.commit)
    kept = changed_files(root, point.tree, point.commit)
    worktrees.restore_files(root, point.tree, kept)
    # Only now, since a .gitignore may have come back.
    if added := {*_uncommitted(project), *_untracked_notes(project, point)}.difference(kept):
        worktrees.restore_files(root, point.tree, added)
    _save_marks(project, None, point)


@contextmanager
def trial(context: JobContext) -> Iterator[None]:
    """Leaves the job's branch for the block. It then comes to where `keep` was called, or to the start."""
    project = context.project
    context.snapshot()
    start = context.progress.landing.pending = take(project)
    context.save()
    _save_marks(project, None, start)
    worktrees.move_head(project.root, None, start.commit)
    try:
        yield
    finally:
        arrive(context)


def keep(context: JobContext, point: Checkpoint) -> None:
    """Decides that the job's branch goes on to this point. The rest of the progress is saved with that."""
    context.progress.landing.pending = point
    context.save()


def arrive(context: JobContext) -> None:
    """Brings the tree and the job's branch to the pending checkpoint. It is safe to repeat."""
    project, branch, point = context.project, context.job.branch, context.progress.landing.pending
    if point is None:
        return
    assert branch
    root, ref = project.root, f"refs/heads/{branch}"
    if not _is_at(project, point):
        go_back(project, point)
    old = find_commit(root, ref) or ""
    if old != point.commit and not move_ref(root, ref, point.commit, old, "featledger: land"):
        raise GitError(f"Another program moved {branch} during a landing.")
    _save_marks(project, branch, point)
    worktrees.move_head(root, branch, point.commit)
    with project.store.writing() as db:
        forget_branch(db, project.name, project.branch_name(Head()))
    context.progress.landing.pending, context.passed_on = None, None
    context.save()


def _is_at(project: Project, point: Checkpoint) -> bool:
    """Whether the tree can be left alone, as after a landing where all went well."""
    if project.head().commit != point.commit or picks.staged_names(project.root):
        return False
    return worktrees.write_tree(project.root, {*_uncommitted(project), *record_names(project)}) == point.tree


def _uncommitted(project: Project) -> list[str]:
    lessons = (name for _, name in status(project.root) if project.is_record(name))
    return [*commits.changed(project), *lessons, *laid_over(project)]


def _untracked_notes(project: Project, point: Checkpoint) -> list[str]:
    return [
        name for name in record_names(project) if project.committed(Head(None, point.commit), name) is None
    ]


def _save_marks(project: Project, branch: str | None, point: Checkpoint) -> None:
    marks = unpack_branch_state(point.marks)
    marks.birth = ""  # it is looked up again
    with project.store.writing() as db:
        save_branch_state(db, project.name, project.branch_name(Head(branch)), marks)
