"""Asking a planner, a reviewer or an evaluator, who are to answer and leave the code alone."""

from collections.abc import Callable
from typing import TypeVar

from featledger.git.worktrees import restore_files, write_tree
from featledger.jobs import commits
from featledger.jobs.context import Halt, Interrupted, JobContext
from featledger.jobs.progress import UncommittedCode
from featledger.jobs.turns.prompts import prompt_for
from featledger.jobs.turns.turn import take_turn
from featledger.model.jobs import Ending, Phase
from featledger.model.snapshot import Entry
from featledger.model.text import shorten

Answer = TypeVar("Answer")
_UNUSABLE = "no answer: "


class BadAnswer(Exception):
    """What is wrong with an answer, in words for the agent that gave it."""


def consult(
    context: JobContext,
    phase: Phase,
    read: Callable[[str], Answer],
    entry: Entry | None = None,
    **fields: str,
) -> Answer | None:
    """Asks until `read` accepts an answer, or gives None. The caller concludes the turn that gave one."""
    undo_code_changes(context, phase)  # after a kill
    complaint = ""
    while _unusable_in_a_row(context, phase) < context.job.setup.tries:
        context.passed_on = context.snapshot()
        prompt = prompt_for(context, context.passed_on, phase, entry, comments=complaint, **fields)
        hashes = commits.changed_code(context.project)
        tree, ignored = write_tree(context.project.root, list(hashes)), commits.ignored(context.project)
        context.progress.consulting = UncommittedCode(hashes=hashes, tree=tree, ignored=ignored)
        try:
            reply = take_turn(context, phase, prompt, entry)
        except (Halt, Interrupted):
            undo_code_changes(context, phase)
            raise
        undo_code_changes(context, phase)
        try:
            if reply.ending is not Ending.EXITED:
                raise BadAnswer(f"The turn did not end well: {reply.problem}")
            return read(reply.message)
        except BadAnswer as error:
            complaint = f"Your last answer was of no use. {error}"
            context.conclude(f"{_UNUSABLE}{error}")
            context.save()
            context.say("job", f"The answer in {phase} was of no use. {error}")
    return None


def _unusable_in_a_row(context: JobContext, phase: Phase) -> int:
    """Counts the unusable answers on the job's record, so that a kill does not start the count afresh."""
    count = 0
    for turn in reversed(context.job.turns):
        if turn.phase is not phase:
            break
        count += turn.outcome.startswith(_UNUSABLE)
    return count


def undo_code_changes(context: JobContext, phase: Phase) -> None:
    """Moves what the agent changed to a branch. It is safe to repeat."""
    found = context.progress.consulting
    if found is None:
        return
    project, before = context.project, found.hashes
    now = commits.changed_code(project)
    # While the job rests, before its turn or at a usage limit, any change is a person's.
    rested = now if context.progress.left is None else context.progress.left
    touched = [name for name in {*before, *now} if before.get(name) != now.get(name) == rested.get(name)]
    if touched := commits.without(sorted(touched), found.ignored):
        branch = commits.free_branch(project, f"job-{context.job.number}-{phase}")
        spared = [*found.ignored, *(now.keys() - set(touched))]
        kept = commits.set_aside(project, branch, f"What the agent changed in {phase}", spared)
        restore_files(project.root, found.tree, [name for name in touched if name in before])
        said = f"In {phase}, the agent changed {shorten(', '.join(touched), 120)}."
        context.say("caught", f"{said} That was undone." + f" It is kept on {branch}." * kept)
    context.progress.consulting = None
    context.save()
