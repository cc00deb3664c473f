"""Verify: the gate decides whether the work is done, whatever the agent said."""

from featledger import gate
from featledger.gate import driving
from featledger.harness.jobs.phases import questions
from featledger.harness.jobs.state.halting import require_accepted_config
from featledger.harness.jobs.state.shift import Shift
from featledger.harness.jobs.state.task import Task, entry_of
from featledger.harness.jobs.turns.prompts import output_of
from featledger.model.items import State
from featledger.model.jobs import Ending, Phase
from featledger.model.runs import Proof, Result, Verdict
from featledger.model.text import shorten
from featledger.model.view import Entry


def step(shift: Shift) -> Phase:
    task, snapshot = shift.task, shift.look()
    assert task
    shift.progress.pop("rested", None)
    require_accepted_config(snapshot)
    entry = entry_of(snapshot, shift.job.key)
    if shift.job.key and (entry is None or entry.state is State.DEPRECATED):
        task["blocker"] = "A person took it off the list."
    elif entry and not entry.accepted:
        task["blocker"] = "Its wording or command changed, and no person has accepted that."
    if task["blocker"]:
        return Phase.COMMIT
    done, verdict, output = _run_item(shift, entry) if entry and entry.item.command else _check(shift, entry)
    _check_flips(shift, task)
    task["verdict"], task["judged"] = shorten(verdict, 200), len(shift.job.turns)
    shift.say("job", verdict)
    lead = _conclude(shift, verdict)
    if done:
        # After a reviewer's turn we come back only if it approved.
        reviewed = any(turn.phase is Phase.REVIEW for turn in shift.job.turns[task["first_turn"] :][-1:])
        return Phase.REVIEW if entry and not reviewed else Phase.COMMIT
    if entry and entry.state is State.BLOCKED:
        task["blocker"] = entry.note or "The agent blocked it, and gave no reason."
        questions.remember(shift, task)
        return Phase.COMMIT
    task["failure"] = "\n".join(filter(None, [lead, *dict.fromkeys(task["remarks"]), verdict, output]))
    return Phase.CODE


def _run_item(shift: Shift, entry: Entry) -> tuple[bool, str, str]:
    result = _verify(shift, entry)
    # A command that writes a file may do so only once.
    if result.verdict in (Verdict.INCONCLUSIVE, Verdict.FLAKY):
        result = _verify(shift, entry)
    after = entry_of(shift.look(), entry.key)
    passed = result.verdict is Verdict.PASS
    done = passed and after is not None and after.proof in (Proof.VERIFIED, Proof.STALE)
    why_not = f" ({result.effect})" * (passed and not done)
    return done, f"{result.verdict}: {result.summary}{why_not}", output_of(result.log)


def _verify(shift: Shift, entry: Entry) -> Result:
    report = gate.verify(shift.project, entry.key, cancel=shift.cancel)
    if shift.cancel.is_set():
        shift.heed()
    return report.results[0]


def _check(shift: Shift, entry: Entry | None) -> tuple[bool, str, str]:
    """For work that has no command of its own."""
    red = driving.check_project(shift.project, shift.cancel)
    shift.heed()
    if red:
        return False, red.summary, output_of(red.log)
    if entry is None:
        return True, "the project check is green", ""
    if entry.state is State.PASSING:
        return True, f"claimed: {entry.note or 'with no note'}", ""
    return False, "not claimed: it has no command, so it is done only once it is claimed", ""


def _check_flips(shift: Shift, task: Task) -> None:
    """Other items that the agent marked passing earn that now, or stay as they were."""
    for entry in shift.look().entries if task["flipped"] else ():
        if entry.key in task["flipped"] and entry.item.command and entry.accepted:
            result = _verify(shift, entry)
            shift.say("job", f"The agent's claim of {entry.id}: {result.verdict}: {result.summary}")
    task["flipped"] = []


def _conclude(shift: Shift, verdict: str) -> str:
    """Puts the verdict on the turn's record. Gives what else went wrong with that turn."""
    if not shift.job.turns or (turn := shift.job.turns[-1]).phase is not Phase.CODE:
        return ""
    problem = "" if turn.ending is Ending.EXITED else turn.outcome
    shift.conclude(f"{problem} Then {verdict}" if problem else verdict)
    return problem and f"The last turn did not end well. {problem}"
