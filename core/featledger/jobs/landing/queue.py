"""Landing: candidates go onto the job's branch once they are proven on the merged code."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from featledger.git import picks, worktrees
from featledger.jobs.context import Interrupted, JobContext
from featledger.jobs.landing import checkpoints, records
from featledger.jobs.landing.candidates import Candidate, Landed, Outcome, SentBack
from featledger.jobs.landing.catching_up import recall_delivery, synchronise
from featledger.jobs.landing.delivery import finish_delivery
from featledger.jobs.landing.stacking import LABEL
from featledger.jobs.landing.train import Train
from featledger.jobs.progress import Arrival
from featledger.model.items import digest
from featledger.project import Project
from featledger.store.locks import try_to_take

_POLL_SECONDS = 0.05


def land(context: JobContext, candidates: Sequence[Candidate]) -> list[Outcome]:
    """Catches up, lands what it can, and delivers. Gives an outcome for each candidate, in order.

    It is safe to repeat after a kill.
    """
    known, home = context.progress.landing, context.home
    with _one_at_a_time(context):
        known.landed = {name: known.landed[name] for name in map(_name, candidates) if name in known.landed}
        _synchronise(context)
        outcomes: dict[str, Outcome] = {}
        if new := [each for each in candidates if _name(each) not in known.landed]:
            records.take_curation(home, context.project)
            with checkpoints.trial(context) as start:
                train = Train(context, start)
                outcomes = {_name(each.candidate): each for each in train.run(new)}
                for name, outcome in outcomes.items():
                    if isinstance(outcome, Landed):
                        key, result = outcome.candidate.key, outcome.candidate.result
                        known.landed[name] = Arrival(key=key, commit=outcome.commit, result=result)
                known.told = ""
                checkpoints.keep(context, train.point)
        before = {name: each.commit for name, each in known.landed.items()}
        dropped = _synchronise(context)
    for name, each in zip(map(_name, candidates), candidates, strict=True):
        if arrival := known.landed.get(name):
            outcomes[name] = Landed(candidate=each, commit=arrival.commit)
        elif name in before:
            lost = dropped.get(before[name]) or next(iter(dropped.values()))
            outcomes[name] = lost.model_copy(update={"candidate": each})
        if each.commit == each.base:
            known.landed.pop(name, None)  # its name may come again, and landing it twice does no harm
    return [outcomes[_name(each)] for each in candidates]


def landed_as(context: JobContext, candidate: Candidate) -> str | None:
    """The candidate's commit on the job's branch, if it is there."""
    arrival = context.progress.landing.landed.get(_name(candidate))
    return arrival.commit if arrival else None


def catch_up(context: JobContext) -> None:
    """Takes in the person's commits, delivers what waits, and saves `waiting` and `undelivered`.

    An undelivered commit that no longer fits is set aside, and its item can be leased again.
    """
    with _one_at_a_time(context):
        _synchronise(context)


def recover(context: JobContext) -> None:
    """Undoes or finishes a landing that was cut short. A new driver calls it before anything else."""
    if context.job.setup.in_place:
        return
    if context.progress.landing.pending and (tree := context.project.repository):
        picks.clear_own_locks(tree, [context.job.branch])
        checkpoints.save_stray_commit(context)
        checkpoints.arrive(context, after_kill=True)
    if context.job.setup.delivers:
        finish_delivery(context.home, context.job)
        recall_delivery(context)


def move_onto(worker: Project, candidate: Candidate, tip: str) -> list[str]:
    """Puts the worker's branch at `tip`, with the candidate's code as uncommitted changes.

    Gives the files that conflict, which hold markers if they are text. It is safe to repeat.
    """
    assert worker.repository
    picks.clear_own_locks(worker.repository, [candidate.branch])
    picks.reset_hard(worker.root, tip)
    conflicts = picks.pick(worker.root, candidate.base, candidate.commit, LABEL, worker.is_record)
    worktrees.reset(worker.root)
    return conflicts


def _synchronise(context: JobContext) -> dict[str, SentBack]:
    checkpoints.arrive(context)
    return synchronise(context, context.home) if context.job.setup.delivers else {}


def _name(candidate: Candidate) -> str:
    return f"{candidate.key} {candidate.commit}"


@contextmanager
def _one_at_a_time(context: JobContext) -> Iterator[None]:
    """Keeps other jobs from the same branch, so that none spoils another's recheck. A kill frees it."""
    job, folder = context.job, context.project.store.folder / "jobs"
    target = (job.from_branch or job.home) if job.setup.delivers else job.branch
    while (lock := try_to_take(folder / f"landing-{digest(target or '')}.lock")) is None:
        if context.cancel.wait(_POLL_SECONDS):
            context.raise_if_stopped()
            if context.signal.wait(_POLL_SECONDS):
                raise Interrupted
    try:
        yield
    finally:
        os.close(lock)
