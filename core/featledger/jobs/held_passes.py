"""Passes that a control holds back: a job commits none, and keeps the agent's version for a person."""

import shlex
from collections.abc import Iterator

from featledger.agents.held_back import objection_to, way_out, why_held
from featledger.gate import jobs, transitions
from featledger.gate.accepted_tests import put_tests_back
from featledger.git import worktrees
from featledger.jobs import commits
from featledger.jobs.context import JobContext
from featledger.jobs.progress import Task
from featledger.jobs.task import aside_stem, baseline_of, move_back, moved_to, own_changes
from featledger.model.findings import FindingKind
from featledger.model.items import State
from featledger.model.jobs import Job, Work
from featledger.model.runs import Report
from featledger.model.snapshot import Snapshot, list_ids
from featledger.model.text import name_some, one_line


def sweep(context: JobContext, snapshot: Snapshot) -> tuple[Report, Snapshot]:
    """Rechecks what is passing or regressed. A held-back pass makes no item passing."""
    project = context.project
    report = jobs.sweep_accepted(project, snapshot, context.cancel)
    after = snapshot if report == Report() else context.snapshot()
    before = baseline_of(snapshot)
    if unearned := [entry for entry in moved_to(State.PASSING, before, after) if entry.objections]:
        move_back(project, before, unearned)
        for old in (snapshot.find(entry.key) for entry in unearned):
            if old.state is State.BLOCKED and old.note:
                transitions.block(project, old.key, old.note, journal=False)
        after = context.snapshot()
    context.raise_if_stopped()
    for result in report.results:
        if result.objections:
            context.say("job", f"Verifying all: {why_held(result)}")
        elif not result.passed:
            effect = f" ({result.effect})" * bool(result.effect)
            context.say("job", f"Verifying all: {result.id} {result.verdict}: {result.line}{effect}")
    return report, after


def take_back(context: JobContext, task: Task, snapshot: Snapshot) -> str:
    """Undoes the work's held-back passes. Gives what the agent is to hear, if they stand in its way."""
    project, key = context.project, context.job.key
    held = [
        entry
        for entry in snapshot.entries
        if entry.objections and (entry.key == key or entry.key not in task.before.held)
    ]
    if not held:
        return ""
    passing_before = {entry.key for entry in held if task.before.states.get(entry.key) == State.PASSING}
    weakened = {entry.key for entry in held if FindingKind.TEST_CHANGED in entry.objections}
    # Another item's hollow check that never counted is no fault of this work.
    faults = [entry for entry in held if entry.key in {key, *weakened, *passing_before}]
    if faults:
        task.held, task.held_ids = "; ".join(map(why_held, faults[:3])), [entry.id for entry in faults]
        task.guarded = sorted({*task.guarded, *passing_before - {key}})
        _keep_for_review(context, task)
    if weakened:
        put_tests_back(project, weakened)
        task.remarks.append("The agent changed tests to get a pass. They were put back.")
    move_back(project, task.before, [each for each in held if each.key not in {key, *passing_before}])
    context.passed_on = None
    lines = [objection_to(entry, put_back=True) for entry in faults]
    for line in lines:
        context.say("caught", line)
    return "\n".join([*lines, *([way_out(work.id)] if lines and (work := context.job.in_hand) else [])])


def _keep_for_review(context: JobContext, task: Task) -> None:
    """Saves the code and tests as the agent left them, as one commit that can be cherry-picked."""
    project = context.project
    names = own_changes(project, task)
    if names and not task.review:
        task.review = commits.free_branch(project, f"{aside_stem(context.job, task.kind)}-review")
    context.save()
    if names:
        worktrees.delete_branch(project.root, task.review)
        worktrees.commit_on_branch(project.root, task.review, names, f"For review: {task.held}\n")


def forget(context: JobContext, task: Task) -> None:
    """Drops the version that was kept for review, once the work has earned its pass."""
    if task.review:
        worktrees.delete_branch(context.project.root, task.review)
    task.held, task.review = "", ""


def for_review(task: Task, work: Work | None) -> str:
    """What a person is asked about work that was held back and never earned its pass."""
    if not task.held:
        return ""
    ids = shlex.join(map(one_line, task.held_ids))
    bring = f"git cherry-pick -n {task.review}; " if task.review else ""
    if task.test and work:
        bring += f"featledger bind {shlex.quote(one_line(work.id))} --command {shlex.quote(task.test)}; "
    return f"{task.held}. To see and accept that: `{bring}featledger verify {ids}; featledger review`."


def awaiting_review(job: Job, snapshot: Snapshot) -> Iterator[str]:
    """The sentences with which a job's ending begins, if a held-back pass needs the person."""
    aside = [work for work in job.work if work.held]
    if aside:
        yield f"{name_some([work.id for work in aside], 3)} set aside for your review. {aside[0].held}"
    held = [entry for entry in snapshot.entries if entry.objections]
    if held:
        yield f"Held back until you run `featledger review`: {list_ids(held)}."
