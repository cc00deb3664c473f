"""Code: one turn of the agent on the work in hand, while it has tries left."""

from featledger.gate import driving
from featledger.harness.jobs.state import limits
from featledger.harness.jobs.state.halting import Halt
from featledger.harness.jobs.state.shift import Shift
from featledger.harness.jobs.state.task import entry_of, tries_used
from featledger.harness.jobs.turns.prompts import prompt_for
from featledger.harness.jobs.turns.taking import take_turn
from featledger.model.items import State
from featledger.model.jobs import Phase
from featledger.model.text import shorten

_SUMMARY_LENGTH = 500


def step(shift: Shift) -> Phase:
    task, job = shift.task, shift.job
    assert task
    entry = entry_of(shift.look(), job.key)
    set_down = job.key and (entry is None or entry.state in (State.BLOCKED, State.DEPRECATED))
    if set_down or tries_used(job, task["judged"]):
        return Phase.VERIFY
    used, allowed = tries_used(job, task["first_turn"]), job.setup.tries
    if task["kind"] == "repair":
        allowed = limits.REPAIRS
        if used >= allowed:
            raise Halt(f"{allowed} repair turns did not mend the project check. Last: {task['verdict']}")
    elif used >= allowed:
        task["blocker"] = f"Not done after {used} {'try' if used == 1 else 'tries'}. Last: {task['verdict']}"
        return Phase.COMMIT
    if limit := limits.reached(job, Phase.CODE):
        raise Halt(limit)
    if entry and entry.state is not State.ACTIVE:
        # It passed, and then broke, or was sent back by the reviewer or by git.
        driving.take_back(shift.project, {entry.key: State.ACTIVE}, task["before"]["regressed"])
    name = "code" if entry else "repair"
    prompt = prompt_for(shift, name, entry, failure=task["failure"], comments=task["comments"])
    shift.save(attempt=used + 1, attempts_allowed=allowed)
    shift.say("job", f"Try {used + 1} of {allowed}")
    reply = take_turn(shift, Phase.CODE, prompt, entry)
    task["summary"] = shorten(reply.message, _SUMMARY_LENGTH)
    return Phase.VERIFY
