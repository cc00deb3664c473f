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
from featledger.jobs import commits
from featledger.jobs.context import JobContext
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
    tree = worktrees.write_tree(project.root, {*commits.uncommitted(project), *record_names(project)})
    return Checkpoint(commit=reading.head.commit, tree=tree, marks=reading.branch_state.packed())


def go_back(project: Project, point: Checkpoint) -> None:
    """Makes the tree, and what the store knows of its ledger, as they were. HEAD stays detached."""
    root = project.root
    worktrees.move_head(root, None, project.head().commit or point.commit)
    picks.reset_hard(root, point.commit)
    kept = changed_files(root, point.tree, point.commit)
    worktrees.restore_files(root, point.tree, kept)
    # Only now, since a .gitignore may have come back.
    if added := {*commits.uncommitted(project), *_untracked_notes(project, point)}.difference(kept):
        worktrees.restore_files(root, point.tree, added)
    _save_marks(project, None, point)


@contextmanager
def trial(context: JobContext) -> Iterator[Checkpoint]:
    """Leaves the job's branch for the block, and gives the start. Unless `keep` is called, all goes back."""
    project = context.project
    start = context.progress.landing.pending = take(project)
    context.save()
    _save_marks(project, None, start)
    worktrees.move_head(project.root, None, start.commit)
    try:
        yield start
    finally:
        arrive(context)


def keep(context: JobContext, point: Checkpoint) -> None:
    """Brings the job's branch to this point, where the tree is. The progress is saved with that decision."""
    context.progress.landing.pending = point
    context.save()
    arrive(context, is_there=True)


def arrive(context: JobContext, *, is_there: bool = False) -> None:
    """Brings the tree and the job's branch to the pending checkpoint. It is safe to repeat."""
    project, branch, point = context.project, context.job.branch, context.progress.landing.pending
    if point is None:
        return
    assert branch
    root, ref = project.root, f"refs/heads/{branch}"
    if not is_there:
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


def _untracked_notes(project: Project, point: Checkpoint) -> list[str]:
    return [
        name for name in record_names(project) if project.committed(Head(None, point.commit), name) is None
    ]


def _save_marks(project: Project, branch: str | None, point: Checkpoint) -> None:
    marks = unpack_branch_state(point.marks)
    marks.birth = ""  # it is looked up again
    with project.store.writing() as db:
        save_branch_state(db, project.name, project.branch_name(Head(branch)), marks)
