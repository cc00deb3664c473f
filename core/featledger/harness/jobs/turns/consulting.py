"""Asking a planner, a reviewer or an evaluator, who are to answer and leave the code alone."""

from collections.abc import Callable
from typing import TypedDict, TypeVar

from featledger.harness.jobs.git import gitwork
from featledger.harness.jobs.state.halting import Halt, Interrupted
from featledger.harness.jobs.state.shift import Shift
from featledger.harness.jobs.turns.prompts import prompt_for
from featledger.harness.jobs.turns.taking import take_turn
from featledger.model.jobs import Ending, Phase
from featledger.model.text import shorten
from featledger.model.view import Entry

Answer = TypeVar("Answer")
_UNUSABLE = "no answer: "


class Unusable(Exception):
    """What is wrong with an answer, in words for the agent that gave it."""


class Found(TypedDict):
    """The uncommitted code before the turn."""

    hashes: dict[str, str]
    tree: str
    ignored: list[str]


def consult(
    shift: Shift, phase: Phase, read: Callable[[str], Answer], entry: Entry | None = None, **fields: str
) -> Answer | None:
    """None once the tries are used up. The caller concludes the turn that gave an answer."""
    leave_as_found(shift, phase)  # after a kill
    complaint = ""
    while _unusable_in_a_row(shift, phase) < shift.job.setup.tries:
        prompt = prompt_for(shift, phase, entry, comments=complaint, **fields)
        hashes = gitwork.changed_code(shift.project)
        tree, ignored = gitwork.tree_with(shift.project, list(hashes)), gitwork.ignored(shift.project)
        shift.progress["consulting"] = Found(hashes=hashes, tree=tree, ignored=ignored)
        try:
            reply = take_turn(shift, phase, prompt, entry)
        except (Halt, Interrupted):
            leave_as_found(shift, phase)
            raise
        leave_as_found(shift, phase)
        try:
            if reply.ending is not Ending.EXITED:
                raise Unusable(f"The turn did not end well: {reply.problem}")
            return read(reply.message)
        except Unusable as error:
            complaint = f"Your last answer was of no use. {error}"
            shift.conclude(f"{_UNUSABLE}{error}")
            shift.save()
            shift.say("job", f"The answer in {phase} was of no use. {error}")
    return None


def _unusable_in_a_row(shift: Shift, phase: Phase) -> int:
    """From the record, so that a kill does not start the count afresh."""
    count = 0
    for turn in reversed(shift.job.turns):
        if turn.phase is not phase:
            break
        count += turn.outcome.startswith(_UNUSABLE)
    return count


def leave_as_found(shift: Shift, phase: Phase) -> None:
    """What the agent changed goes to a branch. Safe to repeat."""
    found: Found | None = shift.progress.get("consulting")
    if found is None:
        return
    project, before = shift.project, found["hashes"]
    now = gitwork.changed_code(project)
    # While the job rests, before its turn or at a usage limit, any change is a person's.
    rested = shift.progress.get("left", now)
    touched = [name for name in {*before, *now} if before.get(name) != now.get(name) == rested.get(name)]
    if touched := gitwork.without(sorted(touched), found["ignored"]):
        branch = gitwork.free_branch(project, f"job-{shift.job.number}-{phase}")
        spared = [*found["ignored"], *(now.keys() - set(touched))]
        kept = gitwork.set_aside(project, branch, f"What the agent changed in {phase}", spared)
        gitwork.restore_from(project, found["tree"], [name for name in touched if name in before])
        said = f"In {phase}, the agent changed {shorten(', '.join(touched), 120)}."
        shift.say("caught", f"{said} That was undone." + f" It is kept on {branch}." * kept)
    del shift.progress["consulting"]
    shift.save()
