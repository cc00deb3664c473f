"""Code: one turn of the agent on the work in hand, while it has tries left."""

from featledger.gate import jobs
from featledger.jobs import limits
from featledger.jobs.context import Halt, JobContext
from featledger.jobs.task import entry_of, lacks_test, tries_used
from featledger.jobs.turns.prompts import prompt_for
from featledger.jobs.turns.turn import take_turn
from featledger.model.items import State
from featledger.model.jobs import Phase
from featledger.model.snapshot import Snapshot
from featledger.model.text import plural


def step(context: JobContext, snapshot: Snapshot) -> Phase:
    task, job = context.task, context.job
    assert task
    entry = entry_of(snapshot, job.key)
    set_down = job.key and (entry is None or entry.state in (State.BLOCKED, State.DEPRECATED))
    if set_down or tries_used(job, task.judged):
        return Phase.VERIFY
    if lacks_test(task, entry):
        return Phase.TEST
    used, allowed = tries_used(job, task.first_turn), job.setup.tries
    if task.kind == "repair":
        allowed = limits.REPAIRS
        if used >= allowed:
            raise Halt(f"{allowed} repair turns did not mend the project check. Last: {task.verdict}")
    elif used >= allowed:
        task.blocker = f"Not done after {plural(used, 'turn')}. Last: {task.verdict}"
        return Phase.COMMIT
    if limit := context.limit_reached(Phase.CODE):
        raise Halt(limit)
    if entry and entry.state is not State.ACTIVE:
        # It passed, and then broke, or was sent back by the reviewer or by git.
        snapshot = jobs.take_back(context.project, {entry.key: State.ACTIVE}, task.before.regressed)
    name = "code" if entry else "repair"
    prompt = prompt_for(context, snapshot, name, entry, failure=task.failure, comments=task.comments)
    context.save(attempt=used + 1, attempts_allowed=allowed)
    context.say("job", f"Turn {used + 1} of {allowed}")
    context.passed_on = snapshot
    take_turn(context, Phase.CODE, prompt, entry)
    return Phase.VERIFY
