"""Running a job in this process: one step after another, saved in between."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

from featledger.jobs import commits, held_passes
from featledger.jobs.context import Halt, Interrupted, JobContext
from featledger.jobs.phases import code, commit, evaluate, plan, review, smoke, verify, write_test
from featledger.jobs.progress import Progress
from featledger.jobs.pull_request import lifecycle
from featledger.jobs.turns.turn import close_interrupted_turn
from featledger.jobs.worktree import working_project
from featledger.model.errors import FeatledgerError
from featledger.model.items import State
from featledger.model.jobs import OPTIONAL_PHASES, Job, JobState, Phase
from featledger.model.secrets import mask
from featledger.model.snapshot import Snapshot, list_ids
from featledger.project import Project
from featledger.store.database import decoding
from featledger.store.job_locks import holding
from featledger.store.jobs import load_job, load_progress

_STEPS: dict[Phase, Callable[[JobContext, Snapshot], Phase | None]] = {
    Phase.PLAN: plan.step,
    Phase.SMOKE: smoke.step,
    Phase.TEST: write_test.step,
    Phase.CODE: code.step,
    Phase.VERIFY: verify.step,
    Phase.REVIEW: review.step,
    Phase.COMMIT: commit.step,
    Phase.PULL_REQUEST: lifecycle.step,
    Phase.EVALUATE: evaluate.step,
}
_IF_OFF = {
    Phase.PLAN: Phase.SMOKE,
    Phase.REVIEW: Phase.COMMIT,
    Phase.PULL_REQUEST: Phase.EVALUATE,
    Phase.EVALUATE: None,
}
_DYING_SECONDS = 2.0  # for which the agent of a killed driver may still write


def drive(project: Project, number: int, cancel: Event) -> Job:
    """Runs the job until it ends. Soon after `cancel` is set, it returns the job as `interrupted`."""
    with holding(project.store, number):
        with project.store.reading() as db, decoding():
            job, progress = load_job(db, number), Progress.model_validate(load_progress(db, number))
        if job.state.has_ended:
            return job
        context = JobContext(working_project(project, job), job, progress, cancel)
        try:
            _end(context, *_work(context))
        except Interrupted:
            context.say("job", "Interrupted. `featledger run` resumes it.")
            return replace(context.job, state=JobState.INTERRUPTED, until=None)
        return context.job


def _work(context: JobContext) -> tuple[JobState, str]:
    try:
        _take_over(context)
        phase = _first_that_is_on(context, context.job.phase)
        while phase and not context.progress.ending:
            context.save(phase=phase)
            context.checkpoint()
            phase = _first_that_is_on(context, _STEPS[phase](context, context.snapshot(context.passed_on)))
        if context.progress.ending:
            return context.progress.ending
        return (
            JobState.FINISHED,
            f"{context.progress.pull_request_end} {_what_is_left(context.snapshot())}".strip(),
        )
    except (Halt, FeatledgerError, OSError) as error:
        # A Ctrl+C also reaches the git that we are running.
        if context.signal.is_set():
            raise Interrupted from error
        if isinstance(error, Halt):
            context.progress.own_reason = error.reason
        return JobState.STOPPED, mask(str(error))


def _first_that_is_on(context: JobContext, phase: Phase | None) -> Phase | None:
    while phase in OPTIONAL_PHASES and phase not in context.job.setup.phases:
        phase = _IF_OFF[phase]
    return phase


def _take_over(context: JobContext) -> None:
    """Takes over from an earlier driver, if there was one."""
    job, alive = context.job, context.file("alive")
    if not (context.progress.driven and alive.exists()):
        context.progress.driven = True
        context.save(since=time.time())
        return
    gone = alive.stat().st_mtime

    def is_a_persons(path: Path) -> bool:
        with suppress(OSError):
            return path.lstat().st_ctime > gone + _DYING_SECONDS
        return False

    lifecycle.return_to_branch(context)
    project = context.project
    theirs = {name for name in commits.changed(project) if is_a_persons(project.root / name)}
    worked = max(0, gone - job.since) if job.state is JobState.RUNNING else 0
    context.job = replace(job, seconds=job.seconds + worked, since=time.time())
    context.say("job", f"Resumed in its {job.phase.replace('_', ' ')} phase.")
    close_interrupted_turn(context, gone, is_a_persons)
    if context.progress.left is None:
        changes = commits.changed_code(project)
        context.progress.left = {name: held for name, held in changes.items() if name not in theirs}


def _end(context: JobContext, state: JobState, reason: str) -> None:
    context.progress.ending = state, reason
    context.save()
    try:
        reason += _wind_up(context)
    except (Halt, FeatledgerError, OSError) as error:
        if context.signal.is_set():
            raise Interrupted from error
        reason += " The tree is left as it is" + ("." if str(error) == reason else f": {error}")
    # First, since an alarm keeps only the start.
    with suppress(FeatledgerError, OSError):
        reason = " ".join([*held_passes.awaiting_review(context.job, context.snapshot()), reason])
    work = tuple(replace(each, result=each.result or "set_aside") for each in context.job.work)
    context.say("job", f"{state.capitalize()}. {reason}")
    pushed = context.progress.pull_request.pushed == context.project.head().commit
    context.save(state=state, reason=reason, until=None, key=None, work=work, pushed=pushed)
    context.file("ledger").unlink(missing_ok=True)


def _wind_up(context: JobContext) -> str:
    """Leaves the tree clean. Gives what is to be added to the reason."""
    if context.tree_trouble():
        return " The tree is left as it is, since someone else has changed it."
    if context.task and context.job.phase is Phase.COMMIT:
        context.save(phase=commit.step(context, context.snapshot()))
    if task := context.task:
        context.save(left_unmended=task.kind != "item")
        refusal = commit.put_aside(context, task, context.progress.own_reason, block=False)
    else:
        refusal = commit.commit_records(context, f"Record what job {context.job.number} found")
    context.snapshot()
    return " Git refused to commit the ledger and the journal." if refusal else ""


def _what_is_left(snapshot: Snapshot) -> str:
    left = [entry for entry in snapshot.entries if entry.state not in (State.PASSING, State.DEPRECATED)]
    if not left:
        return "Nothing is left to build."
    blocked = [entry for entry in left if entry.state is State.BLOCKED]
    unaccepted = [entry for entry in left if not entry.accepted and entry.state is not State.BLOCKED]
    built = [entry for entry in left if entry.awaits_walk]
    said = [
        "Nothing is left to build." if built == left else "Nothing else can start.",
        *([f"Waiting for a walk-through: {list_ids(built)}."] if built else []),
        *([f"Blocked: {list_ids(blocked)}."] if blocked else []),
        *([f"Not yet accepted: {list_ids(unaccepted)}."] if unaccepted else []),
        *([] if snapshot.gate.open else [f"The gate is closed: {snapshot.gate.reason}."]),
    ]
    return " ".join(said)
