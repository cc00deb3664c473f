"""After every turn: undoing what no agent may do to the branch, the ledger and the config."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from featledger.agents.lessons import take_back_edit
from featledger.agents.lessons_file import own_file
from featledger.agents.writer.only_tests import keep_only_tests
from featledger.config.loader import parse_config, read_config
from featledger.gate import first_tests, jobs
from featledger.gate.approvals import approvals_by_people
from featledger.gate.writes import read_if_there
from featledger.git.commits import branches_ahead, is_ancestor
from featledger.git.repository import status
from featledger.git.tree_states import save_state
from featledger.git.worktrees import discard_changes, write_tree
from featledger.jobs import commits
from featledger.jobs.context import JobContext
from featledger.jobs.progress import Baseline, BeforeTurn, Task
from featledger.jobs.task import baseline_of, entry_of, move_back, moved_to, new_reviews, own_changes, spared
from featledger.model.approvals import added_approvals, with_approvals
from featledger.model.config import APPROVALS_NAME, CONFIG_NAME
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.findings import Finding, FindingKind
from featledger.model.items import State
from featledger.model.jobs import Phase
from featledger.model.reviews import LIST_KEY
from featledger.model.runs import Proof
from featledger.model.snapshot import Snapshot
from featledger.model.text import shorten
from featledger.snapshot.build import take_snapshot
from featledger.store.folders import write_private
from featledger.testsuites.additions import with_additions
from featledger.testsuites.check_files import read_file

_SPEC_EDITS = (FindingKind.REWORDED, FindingKind.REMOVED, FindingKind.DEPRECATED, FindingKind.LOST_EDIT)


def remember(context: JobContext) -> BeforeTurn:
    """Notes what an agent may not change, just before its turn."""
    project = context.project
    snapshot = context.snapshot(context.passed_on)
    # Git may ignore the ledger, and does not hold what we wrote since the last commit.
    write_private(context.file("ledger"), project.ledger.read_bytes())
    config = read_if_there(project.root / CONFIG_NAME)
    lessons = read_if_there(own_file(project.root))
    approvals = read_if_there(project.root / APPROVALS_NAME)
    entry, task = entry_of(snapshot, context.job.key), context.task
    return BeforeTurn(
        unbound=bool(entry and task and (entry.item.command or "") == task.test),
        commit=snapshot.head.commit or "",
        standing=baseline_of(snapshot),
        config=None if config is None else config.decode("latin-1"),
        lessons=None if lessons is None else lessons.decode("latin-1"),
        approvals=None if approvals is None else approvals.decode("latin-1"),
        ahead=branches_ahead(project.root),
    )


def undo_forbidden(context: JobContext, before: BeforeTurn, is_a_persons: Callable[[Path], bool]) -> None:
    """Undoes what the agent may not do, but spares the files that a person wrote after it had gone."""
    project = context.project
    assert project.repository
    git_dir = project.repository.git_dir
    if not any(is_a_persons(git_dir / name) for name in ("HEAD", "logs/HEAD")):
        _report(context, _branch(context, before.commit, before.ahead))
    elif project.head().branch != context.job.branch:
        return
    if not is_a_persons(project.root / CONFIG_NAME):
        _report(context, _config(context, before))
    if not is_a_persons(project.root / APPROVALS_NAME):
        _report(context, _approvals(context, before.approvals))
    if not is_a_persons(own_file(project.root)):
        _report(context, _lessons(context, before.lessons))
    if context.task and context.job.phase is Phase.TEST:
        _report(context, _all_but_tests(context, context.task, is_a_persons))
    elif context.task and context.task.frozen and before.unbound:
        _report(context, _frozen_tests(context, context.task, is_a_persons))
    if before.unbound and not is_a_persons(project.ledger):
        with suppress(LedgerError):  # a broken ledger is put back next
            _binding(context)
    snapshot = take_snapshot(project) if is_a_persons(project.ledger) else _ledger(context, before.standing)
    entry, task = entry_of(snapshot, context.job.key), context.task
    if entry and task and task.test and not entry.item.command:
        snapshot = first_tests.bind_written(project, entry.key, task.test, freeze=False)
    context.passed_on = _statuses(context, before.standing, snapshot)


def _report(context: JobContext, remarks: Iterable[str]) -> None:
    for remark in remarks:
        context.say("caught", remark)
        if context.task:
            context.task.remarks.append(remark)


def _branch(context: JobContext, base: str, ahead: list[str]) -> Iterator[str]:
    project, branch, task = context.project, context.job.branch, context.task
    now = project.head().branch
    if now != branch:
        said = f"The agent switched to {now or 'a detached HEAD'}"
        if is_ancestor(project.root, base) and not commits.holds_work_of(project, base, ahead):
            yield f"{said}. Its work was brought back to the job's branch."
        else:
            aside = commits.free_branch(project, f"job-{context.job.number}")
            kept = commits.set_aside(project, aside, said, spared(project, task) if task else ())
            commits.switch_back(project, branch or base)
            where = f" What it changed there is on {commits.where_set_aside(project, aside)}." if kept else ""
            yield f"{said}, and was switched back.{where}"
    subject = commits.fold(project, branch, base)
    if task and subject:
        task.subject = subject


def _config(context: JobContext, before: BeforeTurn) -> Iterator[str]:
    project = context.project
    old = None if before.config is None else before.config.encode("latin-1")
    path = project.root / CONFIG_NAME
    if read_if_there(path) == old:
        return
    try:
        harmless = read_config(project.root).spec_hash == parse_config(old or b"").spec_hash
    except ConfigError:
        harmless = False
    if not harmless:
        jobs.put_back(project, path, old)
        yield f"The agent changed {CONFIG_NAME}, which only a person may do. It was put back."


def _approvals(context: JobContext, before: str | None) -> Iterator[str]:
    """Puts the approvals back, but keeps those that a person gave during the turn."""
    path = context.project.root / APPROVALS_NAME
    wanted, now = None if before is None else before.encode("latin-1"), read_if_there(path)
    if now == wanted:
        return
    given = approvals_by_people(context.project)
    if kept := [approval for approval in added_approvals(wanted, now) if approval in given]:
        wanted = with_approvals(kept, wanted or b"")
    if now != wanted:
        jobs.put_back(context.project, path, wanted)
        yield f"The agent changed {APPROVALS_NAME}, which only a person may do. It was put back."


def _lessons(context: JobContext, before: str | None) -> Iterator[str]:
    if take_back_edit(context.project, None if before is None else before.encode("latin-1")):
        yield "Only a person may change the lessons file. It was put back; new lines became proposed lessons."


def _all_but_tests(context: JobContext, task: Task, is_a_persons: Callable[[Path], bool]) -> Iterator[str]:
    project, root = context.project, context.project.root

    def own() -> set[str]:
        names = set(own_changes(project, task)) - {APPROVALS_NAME}
        return {name for name in names if not is_a_persons(root / name)}

    # First, or a person's ignored files would look like the agent's new ones.
    if lists := [name for name in own() if Path(name).name == ".gitignore"]:
        discard_changes(root, lists)
    others = {name for _, name in status(root) if not name.endswith("/")} - own()
    as_left = save_state(root, "HEAD")
    if remark := keep_only_tests(project, write_tree(root, others)).remark:
        tell_where_kept(context, as_left)
        yield remark


def tell_where_kept(context: JobContext, state: str) -> None:
    """What a person saved during a turn cannot be told from the agent's work, so it must not be lost."""
    context.say("job", f"To get back a file as that turn left it: `git restore --source {state[:12]} FILE`")


def _frozen_tests(context: JobContext, task: Task, is_a_persons: Callable[[Path], bool]) -> Iterator[str]:
    """Keeps only what was added to them. The control of accepted tests is mute where those cannot run."""
    project = context.project
    changed = own_changes(project, task)
    for name, text in task.frozen.items():
        path, old, new = project.root / name, text.encode("latin-1"), read_file(project.root, name)
        wanted = old if new is None else with_additions(name, old, new)
        if new not in (old, wanted) and (new is None or name in changed) and not is_a_persons(path):
            jobs.put_back(project, path, wanted)
            yield f"The agent changed {name}, which is frozen. It was put back."


def _binding(context: JobContext) -> None:
    """Takes the agent's command off the item in hand. That of a test turn is kept, to be judged."""
    entry, task = entry_of(take_snapshot(context.project), context.job.key), context.task
    if entry and task and entry.item.command not in (None, task.test):
        if context.job.phase is Phase.TEST:
            task.offered = entry.item.command or ""
            context.save()
        else:
            _report(context, [f"The agent bound {entry.id} outside its test turn. That was undone."])
        first_tests.unbind(context.project, entry.key)


def _ledger(context: JobContext, before: Baseline) -> Snapshot:
    """Puts back a ruined ledger, or the items that were edited. Gives the snapshot after that."""
    project = context.project
    try:
        snapshot = take_snapshot(project)
        reviews = new_reviews(before, snapshot)
        ruin = "replaced" if any(review.key == LIST_KEY for review in reviews) else ""
    except LedgerError:
        reviews, ruin = [], "broke" if project.ledger.exists() else "deleted"
    if ruin:
        jobs.put_back(project, project.ledger, context.file("ledger").read_bytes())
        _report(context, [f"The agent {ruin} {project.name}. It was put back."])
        return take_snapshot(project)
    if edits := [review for review in reviews if review.kind in _SPEC_EDITS]:
        snapshot = jobs.restore_items(project, {review.key for review in edits if review.key})
        _report(context, map(_undone, edits))
    return snapshot


def _undone(review: Finding) -> str:
    wanted = "; ".join(f"{each.field}: {shorten(each.new, 200)}" for each in review.changes if each.new)
    return f"The agent's edit of {review.id} was put back. {review.message}" + f" ({wanted})" * bool(wanted)


def _statuses(context: JobContext, before: Baseline, snapshot: Snapshot) -> Snapshot:
    """Takes back unearned statuses now, as the job may park for hours. Verify grants the true ones."""
    key = context.job.key
    unearned = [
        entry
        for entry in moved_to(State.PASSING, before, snapshot)
        if not entry.accepted or entry.flipped or entry.proof is Proof.CLAIMED
    ]
    started = [entry for entry in moved_to(State.ACTIVE, before, snapshot) if entry.key != key]
    snapshot = move_back(context.project, before, unearned + started) or snapshot
    for entry in unearned:
        if entry.proof is not Proof.UNREVIEWED or entry.key != key:  # that one only ran its new test
            said = f"The agent marked {entry.id} passing. That is taken back until a check passes."
            context.say("caught", said)
    if context.task:
        context.task.flipped += [entry.key for entry in unearned if entry.key != key]
    return snapshot
