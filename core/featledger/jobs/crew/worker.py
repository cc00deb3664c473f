"""A worker's part: from an order to a commit on its own branch, by the same phases as any job."""

import time
from dataclasses import replace

from featledger.gate import first_tests, jobs
from featledger.jobs import sync
from featledger.jobs.context import Halt, Interrupted
from featledger.jobs.crew.context import WorkerContext
from featledger.jobs.landing.candidates import Candidate
from featledger.jobs.phases import code, commit, review, taking, verify, write_test
from featledger.jobs.progress import Order, Rework
from featledger.jobs.takeover import last_alive, take_over
from featledger.jobs.task import baseline_of, entry_of
from featledger.model.errors import FeatledgerError, NewerStore
from featledger.model.items import State
from featledger.model.jobs import JobState, Phase
from featledger.model.secrets import mask
from featledger.model.text import name_some, shorten

STEPS = {
    Phase.TEST: write_test.step,
    Phase.CODE: code.step,
    Phase.VERIFY: verify.step,
    Phase.REVIEW: review.step,
    Phase.COMMIT: commit.step,
}


def carry_out(context: WorkerContext) -> None:
    """Works until there is a candidate. After a kill, it goes on where it was."""
    order = context.progress.order
    if order is None or context.awaits_verdict:
        return
    try:
        _resume(context)
        if not order.halt:
            _work(context, order)
    except NewerStore:
        raise  # the process that replaces this one runs the newer featledger
    except (Halt, FeatledgerError, OSError) as error:
        if context.signal.is_set():
            raise Interrupted from error
        if isinstance(error, Halt):
            context.progress.own_reason = error.reason
        order.halt = mask(str(error))
        context.save()
    _hand_in(context, order)


def give_up(context: WorkerContext, why: str) -> None:
    """Sets aside the work of a worker whose process is gone, which makes a candidate of its records."""
    order = context.progress.order
    assert order
    context.progress.own_reason = why
    if context.has_tree:
        _resume(context)
    _hand_in(context, order)


def candidate_of(context: WorkerContext) -> Candidate:
    order, (work,) = context.progress.order, context.job.work
    assert order and context.job.branch
    return Candidate(
        worker=context.worker,
        key=order.key,
        id=order.id,
        base=order.tip,
        commit=order.commit or order.tip,
        branch=context.job.branch,
        result=work.result,
        root=context.job.root,
    )


def _resume(context: WorkerContext) -> None:
    take_over(context, last_alive(context) or time.time())
    context.progress.driven = True


def _work(context: WorkerContext, order: Order) -> None:
    if order.rework:
        sync.prepare(context)
        _take_back(context, order, order.rework)
    elif not order.begun:
        _begin(context, order)
    phase = context.job.phase
    while context.task:
        context.save(phase=phase)
        context.checkpoint()
        phase = STEPS[phase](context, context.snapshot(context.passed_on))
        if phase is Phase.REVIEW and phase not in context.job.setup.phases:
            phase = Phase.COMMIT


def _begin(context: WorkerContext, order: Order) -> None:
    sync.prepare(context)
    order.begun = True
    taking.take(context, context.snapshot(), order)


def _take_back(context: WorkerContext, order: Order, rework: Rework) -> None:
    """Takes up the work that was sent back, as if its check had just failed."""
    project, task = context.project, context.progress.closed
    assert task
    conflicts = rework.conflicts or []
    if task.journal:
        commit.remove_journal_entry(context, task)
    snapshot = context.snapshot()
    entry = entry_of(snapshot, order.key)
    if entry and task.test and not entry.item.command:
        snapshot = first_tests.bind_written(project, order.key, task.test, freeze=False)
    before = baseline_of(snapshot)
    # The item itself stood as it did before the work.
    before.regressed = [key for key in before.regressed if key != order.key or key in task.before.regressed]
    before.states[order.key] = task.before.states.get(order.key, State.NOT_STARTED)
    if entry and entry.state is not State.DEPRECATED:
        jobs.take_back(project, {order.key: State.ACTIVE}, before.regressed)
    markers = f"Resolve the conflict markers in {name_some(conflicts, 20)}." * bool(conflicts)
    lead = f"Your work passed alone, but {rework.cause}. It now lies on top of what has landed meanwhile."
    task.failure = "\n".join(filter(None, [lead, markers, rework.output]))
    task.verdict, task.judged = shorten(rework.cause, 200), len(context.job.turns)
    task.before = before
    context.conclude(f"sent back: {rework.cause}")
    context.progress.task, order.rework = task, None
    work = tuple(replace(each, result="", commit=None) for each in context.job.work)
    context.save(key=order.key, work=work, phase=Phase.CODE)


def _hand_in(context: WorkerContext, order: Order) -> None:
    if context.has_tree and order.rework:  # its work lies uncommitted
        _take_back(context, order, order.rework)
    if context.has_tree and context.task:
        commit.wind_up(context)
    if context.has_tree and order.begun:
        order.commit = context.project.head().commit or ""
    work = tuple(replace(each, result=each.result or "set_aside") for each in context.job.work)
    order.rework = context.progress.task = context.progress.turn = context.progress.left = None
    context.save(phase=Phase.LAND, state=JobState.RUNNING, reason="", until=None, key=None, work=work)
