"""Smoke: the project check, a sweep, and the choice of what comes next."""

from featledger.gate import jobs
from featledger.jobs import held_passes, leasing, sync
from featledger.jobs.context import Halt, JobContext, require_accepted_config
from featledger.jobs.crew.coordinator import has_candidates
from featledger.jobs.phases import questions
from featledger.jobs.phases.taking import take
from featledger.jobs.turns.prompts import output_of
from featledger.model.jobs import Phase
from featledger.model.snapshot import Snapshot


def step(context: JobContext, snapshot: Snapshot) -> Phase | None:
    progress, in_place = context.progress, context.job.setup.in_place
    if not in_place:
        sync.refresh(context)
        require_accepted_config(context.snapshot())
        sync.prepare(context)
        snapshot = context.snapshot()
    require_accepted_config(snapshot)
    red = jobs.check_project(context.project, context.cancel)
    context.raise_if_stopped()
    if red:
        task = context.begin("repair", snapshot)
        # A check that turns red again after each repair gets no fresh tries.
        if progress.repairs_from is None:
            progress.repairs_from = task.first_turn
        task.first_turn = progress.repairs_from
        task.verdict = red.summary
        task.failure = f"`{snapshot.config.check}`: {red.line}\n{output_of(red.log)}"
        context.say("job", f"Before any item: {red.line}")
        return Phase.CODE
    progress.repairs_from = None
    _, snapshot = held_passes.sweep(context, context.snapshot() if snapshot.config.check else snapshot)
    if questions.unblock_answered(context, snapshot):
        snapshot = context.snapshot()
    if in_place:
        if order := leasing.lease_next(context, snapshot):
            return take(context, snapshot, order)
    elif has_candidates(context) or leasing.next_item(context, snapshot):
        if refusal := sync.commit_findings(context):
            raise Halt("Not even the ledger alone can be committed.", refusal)
        return Phase.LAND
    if progress.halt:
        raise Halt(progress.halt)
    return Phase.SMOKE if questions.wait_for_an_answer(context) else Phase.PULL_REQUEST
