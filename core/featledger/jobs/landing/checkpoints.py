"""Trying commits out in the job's tree so that a kill loses nothing and no unproven commit is on a branch.

A trial runs on a detached HEAD. The job's progress names the checkpoint that the tree and the branch are to
come to, so going back, going on and recovering from a kill are one operation.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from featledger.git import picks, worktrees
from featledger.git.commits import find_commit, is_ancestor, read_commit
from featledger.git.diffs import changed_files
from featledger.git.fast_forward import move_ref
from featledger.jobs import commits
from featledger.jobs.context import JobContext
from featledger.jobs.landing.kept import differs_beyond_results, keep_copies
from featledger.jobs.landing.records import record_names, remember_laid, restore_laid
from featledger.jobs.progress import Checkpoint
from featledger.model.errors import GitError
from featledger.model.snapshot import Head
from featledger.model.text import name_some, one_line
from featledger.project import Project
from featledger.snapshot.observation import observe
from featledger.store.branches import forget_branch, save_branch_state, unpack_branch_state


def take(project: Project) -> Checkpoint:
    with project.store.reading() as db:
        reading = observe(project, db, project.read_config(), seed=False)
    assert reading and reading.head.commit
    tree = worktrees.write_tree(project.root, {*commits.uncommitted(project), *record_names(project)})
    marks = reading.branch_state.packed()
    return Checkpoint(commit=reading.head.commit, tree=tree, marks=marks, laid=remember_laid(project))


def go_back(context: JobContext, point: Checkpoint, made: str = "", *, after_kill: bool = False) -> None:
    """Restores the point, but first copies what a person may have edited. `made` is from `own_files`."""
    if after_kill or _is_open_to_edits(context):
        _save_copies(context, _edited_since(context.project, point, made))
    restore(context.project, point)


def restore(project: Project, point: Checkpoint) -> None:
    """Makes the tree, and what the store knows of its ledger, as they were. HEAD stays detached."""
    root = project.root
    worktrees.move_head(root, None, project.head().commit or point.commit)
    picks.reset_hard(root, point.commit)
    kept = changed_files(root, point.tree, point.commit)
    worktrees.restore_files(root, point.tree, kept)
    # Only now, since a .gitignore may have come back.
    if added := {*commits.uncommitted(project), *_untracked_notes(project, point)}.difference(kept):
        worktrees.restore_files(root, point.tree, added)
    restore_laid(project, point.laid)
    _save_marks(project, None, point)


@contextmanager
def trial(context: JobContext) -> Iterator[Checkpoint]:
    """Leaves the job's branch for the block, and gives the start. Unless `keep` is called, all goes back."""
    project = context.project
    start = context.progress.landing.pending = take(project)
    context.progress.landing.left_at = start.commit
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


def arrive(context: JobContext, *, is_there: bool = False, after_kill: bool = False) -> None:
    """Brings the tree and the job's branch to the pending checkpoint. It is safe to repeat."""
    project, branch, point = context.project, context.job.branch, context.progress.landing.pending
    if point is None:
        return
    assert branch
    root, ref, left_at = project.root, f"refs/heads/{branch}", context.progress.landing.left_at
    if not is_there:
        go_back(context, point, after_kill=after_kill)
    old = find_commit(root, ref) or ""
    tip = point.commit if old in ("", point.commit, left_at) else _keep_persons(context, point, old)
    if old != tip and not move_ref(root, ref, tip, old, "featledger: land"):
        raise GitError(f"Another program moved {branch} during a landing.")
    _save_marks(project, branch, point)
    worktrees.move_head(root, branch, tip)
    with project.store.writing() as db:
        forget_branch(db, project.name, project.branch_name(Head()))
    context.progress.landing.pending, context.passed_on = None, None
    context.save()


def save_stray_commit(context: JobContext) -> None:
    """Gives a branch to what a person committed on the detached HEAD that a kill left."""
    root, head = context.project.root, context.project.head()
    if head.commit and head.branch is None and worktrees.has_loose_commits(root):
        message = read_commit(root, head.commit, with_body=True).subject
        if f"Featledger-Job: {context.job.number}" not in message:
            _set_aside(context, head.commit)


def save_edits_of(context: JobContext, names: Collection[str]) -> None:
    """Copies what a person may have left uncommitted in these files, which are about to be replaced."""
    if _is_open_to_edits(context):
        _save_copies(context, _files(context.project, set(commits.uncommitted(context.project)) & set(names)))


def own_files(context: JobContext, names: Collection[str], texts: Mapping[str, bytes]) -> str:
    """A tree of what the landing has just written, by which `go_back` tells that from a person's edits."""
    if not _is_open_to_edits(context):
        return ""
    return worktrees.write_tree(context.project.root, _files(context.project, names), texts=texts)


def _is_open_to_edits(context: JobContext) -> bool:
    return not context.job.setup.delivers


def _files(project: Project, names: Collection[str]) -> set[str]:
    return {name for name in names if (project.root / name).is_file()}


def _edited_since(project: Project, point: Checkpoint, made: str) -> set[str]:
    root = project.root
    names = _files(
        project, {*commits.uncommitted(project), *_untracked_notes(project, point)} - {project.name}
    )
    now = worktrees.write_tree(root, names)
    for tree in filter(None, (point.tree, made)):
        names.intersection_update(changed_files(root, now, tree))
    # Even if it is committed, since a trial's commit takes a person's edit of it along.
    if differs_beyond_results(project, project.committed(Head(None, point.tree), project.name)):
        names.add(project.name)
    return names


def _save_copies(context: JobContext, names: Collection[str]) -> None:
    """They may hold secrets, so none is committed."""
    if not names:
        return
    folder, kept = keep_copies(context.project, context.home, context.job.number, names)
    if kept:
        said = f"The landing replaces uncommitted files, which are kept in {folder}"
        context.say("job", f"{said}: {one_line(name_some(kept, 3))}.")


def _keep_persons(context: JobContext, point: Checkpoint, theirs: str) -> str:
    """Keeps what a person committed on the job's branch during a trial. Gives where the branch is to be."""
    root, left_at = context.project.root, context.progress.landing.left_at
    goes_back = left_at != point.commit and is_ancestor(root, point.commit, left_at)
    if goes_back or not is_ancestor(root, point.commit, theirs):
        _set_aside(context, theirs)
        return point.commit
    worktrees.restore_files(root, theirs, changed_files(root, theirs, point.commit))
    worktrees.reset(root, theirs)
    return theirs


def _set_aside(context: JobContext, commit: str) -> None:
    aside = commits.free_branch(context.project, f"job-{context.job.number}-{commit[:7]}")
    worktrees.point_branch(context.project.root, aside, commit)
    context.say("job", f"Your commit {commit[:7]} came in the middle of a landing. It is on {aside}.")


def _untracked_notes(project: Project, point: Checkpoint) -> list[str]:
    return [
        name for name in record_names(project) if project.committed(Head(None, point.commit), name) is None
    ]


def _save_marks(project: Project, branch: str | None, point: Checkpoint) -> None:
    marks = unpack_branch_state(point.marks)
    marks.birth = ""  # it is looked up again
    with project.store.writing() as db:
        save_branch_state(db, project.name, project.branch_name(Head(branch)), marks)
