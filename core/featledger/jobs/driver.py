"""Running a job in this process: one step after another, saved in between."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from threading import Event

from featledger.config.loader import learn_own_secrets
from featledger.jobs import held_passes, sync
from featledger.jobs.context import Halt, Interrupted, JobContext
from featledger.jobs.crew import coordinator, worker
from featledger.jobs.crew.ending import clear_away
from featledger.jobs.handover import how_to_merge
from featledger.jobs.landing.delivery import about_submodules
from featledger.jobs.landing.queue import catch_up, recover
from featledger.jobs.phases import commit, evaluate, plan, smoke
from featledger.jobs.progress import Progress
from featledger.jobs.pull_request import lifecycle
from featledger.jobs.remainder import what_is_left
from featledger.jobs.takeover import last_alive, take_over
from featledger.jobs.tracker_sync import syncing
from featledger.jobs.worktree import home_project, working_project
from featledger.model.errors import FeatledgerError, NewerStore
from featledger.model.jobs import OPTIONAL_PHASES, Job, JobState, Phase
from featledger.model.secrets import mask
from featledger.model.snapshot import Snapshot
from featledger.process.cancel import CancelToken
from featledger.project import Project
from featledger.store.database import Connection, decoding
from featledger.store.job_locks import holding
from featledger.store.jobs import interrupted, load_job, load_progress, load_record
from featledger.store.leases import drop_spent_leases
from featledger.store.workers import drop_workers

_STEPS: dict[Phase, Callable[[JobContext, Snapshot], Phase | None]] = {
    Phase.PLAN: plan.step,
    Phase.SMOKE: smoke.step,
    **worker.STEPS,
    Phase.LAND: coordinator.step,
    Phase.PULL_REQUEST: lifecycle.step,
    Phase.EVALUATE: evaluate.step,
}
_IF_OFF = {
    Phase.PLAN: Phase.SMOKE,
    Phase.REVIEW: Phase.COMMIT,
    Phase.PULL_REQUEST: Phase.EVALUATE,
    Phase.EVALUATE: None,
}


def drive(project: Project, number: int, cancel: Event) -> Job:
    """Runs the job until it ends. Soon after `cancel` is set, it returns the job as `interrupted`."""
    learn_own_secrets()  # for its feed, its commits and its pull request
    with holding(project.store, number):
        with project.store.reading() as db, decoding():
            job, progress = load_record(db, number), Progress.model_validate(load_progress(db, number))
        if job.state.has_ended:
            return job
        tree = project if progress.clearing else working_project(project, job)
        home = tree if job.root == job.home else home_project(project, job)
        context = JobContext(tree, job, progress, cancel, home)
        try:
            if not progress.clearing:
                with syncing(context):
                    _conclude(context, *_work(context))
            _end(context)
        except Interrupted:
            context.say("job", "Interrupted. `featledger run` resumes it.")
            return interrupted(project.store, context.whole())
        return context.job


def _work(context: JobContext) -> tuple[JobState, str]:
    try:
        _begin(context)
        phase = _first_that_is_on(context, context.job.phase)
        while phase and not context.progress.ending:
            context.save(phase=phase)
            if phase is not Phase.LAND:  # that one has its workers to pause too
                context.checkpoint()
            phase = _first_that_is_on(context, _STEPS[phase](context, context.snapshot(context.passed_on)))
        if context.progress.ending:
            return context.progress.ending
        return JobState.FINISHED, f"{context.progress.pull_request_end} {what_is_left(context)}".strip()
    except NewerStore:
        raise  # the job is left interrupted, with its work in place, for the newer featledger to resume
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


def _begin(context: JobContext) -> None:
    """Gives a new job's tree the person's records, or takes over from an earlier driver."""
    if (gone := last_alive(context)) is None:
        if not context.progress.driven:
            sync.lay_records(context)
        context.progress.driven = True
        context.save(since=time.time())
        return
    context.say("job", f"Resumed in its {context.whole().phase.replace('_', ' ')} phase.")
    lifecycle.return_to_branch(context)
    recover(context)
    take_over(context, gone)


def _conclude(context: JobContext, state: JobState, reason: str) -> None:
    """Winds up the work in hand, and words the ending."""
    context.progress.ending = state, reason
    context.cancel = CancelToken(context.signal)  # a stop has had its effect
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
    context.progress.ending, context.progress.clearing = (state, reason), True
    context.save(pushed=context.progress.pull_request.pushed == context.project.head().commit)


def _wind_up(context: JobContext) -> str:
    """Leaves the tree clean, and delivers what it can. Gives what is to be added to the reason."""
    if context.tree_trouble():
        return " The tree is left as it is, since someone else has changed it."
    in_place, had_task = context.job.setup.in_place, context.task is not None
    recover(context)
    refusal = commit.wind_up(context)
    if not (refusal and had_task):
        refusal = sync.commit_findings(context)
    if not in_place:
        coordinator.wind_up(context, context.progress.own_reason)
        catch_up(context)
    context.snapshot()
    said = ["Git refused to commit the ledger and the journal."] * bool(refusal)
    said += about_submodules(context.home, context.job, context.job.from_commit)
    return "".join(f" {sentence}" for sentence in said)


def _end(context: JobContext) -> None:
    assert context.progress.ending
    job, (state, reason) = context.job, context.progress.ending
    try:
        kept = clear_away(context)
    except (FeatledgerError, OSError) as error:
        if context.signal.is_set():
            raise Interrupted from error
        kept = [f"Its worktrees could not all be removed: {error}"]
    reason = " ".join(filter(None, [how_to_merge(job), *kept, reason]))
    with context.home.store.reading() as db:
        turns = load_job(db, job.number).turns
    work = tuple(replace(each, result=each.result or "set_aside") for each in job.work)
    context.say("job", f"{state.capitalize()}. {reason}")

    def dismiss(db: Connection) -> None:
        drop_workers(db, job.number)
        drop_spent_leases(db)

    context.save(also=dismiss, state=state, reason=reason, until=None, key=None, work=work, turns=turns)
    for copy in context.file("ledger").parent.glob(f"{job.number}.*ledger"):
        copy.unlink(missing_ok=True)
    for left_by_a_kill in context.file("bin").parent.glob(f"{job.number}.*.bin"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
