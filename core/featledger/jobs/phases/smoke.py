"""Smoke: the project check, a sweep, and the choice of the next item."""

from dataclasses import replace

from featledger.gate import jobs
from featledger.gate.transitions import start
from featledger.jobs import held_passes, limits
from featledger.jobs.context import Halt, JobContext, require_accepted_config
from featledger.jobs.phases import questions
from featledger.jobs.turns.prompts import output_of
from featledger.jobs.worktree import home_project, prepare
from featledger.jobs.worktree_trial import compare_with_home
from featledger.model import rules
from featledger.model.items import State
from featledger.model.jobs import Phase, Work
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, Snapshot
from featledger.shell.infallible import cannot_fail

_RETURNS = 2  # how often an item is taken up straight after the same other one


def step(context: JobContext, snapshot: Snapshot) -> Phase | None:
    progress = context.progress
    require_accepted_config(snapshot)
    if context.job.root != context.job.home and not progress.set_up:
        project, home = context.project, home_project(context.project, context.job)
        problem = prepare(project, home, context.cancel) or compare_with_home(project, home, context.cancel)
        context.raise_if_stopped()
        if problem:
            raise Halt(problem)
        progress.set_up = True
        snapshot = context.snapshot()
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
    if progress.questions:
        questions.unblock_answered(context, snapshot)
        snapshot = context.snapshot()
    if entry := next_item(snapshot):
        return _take(context, snapshot, entry)
    return Phase.SMOKE if questions.wait_for_an_answer(context) else Phase.PULL_REQUEST


def next_item(snapshot: Snapshot) -> Entry | None:
    """Chooses as `featledger next` does, but among the items that a person has accepted."""
    done = (State.PASSING, State.DEPRECATED)
    entries = [
        entry if entry.accepted or entry.state in done else replace(entry, state=State.BLOCKED)
        for entry in snapshot.entries
    ]
    chosen = rules.next_entry(entries, snapshot.gate)
    return chosen if chosen and chosen.accepted and not rules.refusal("start", chosen, snapshot) else None


def _take(context: JobContext, snapshot: Snapshot, entry: Entry) -> Phase:
    job, progress = context.job, context.progress
    if limit := limits.reached(job, Phase.CODE):
        raise Halt(limit)
    if limits.agent_is_broken(job):
        raise Halt("The agent failed on every try at three items in a row.", job.turns[-1].outcome)
    task = context.begin("item", snapshot)
    task.comments = progress.answers.pop(entry.key, [])
    taken = progress.taken
    earlier = job.work[-1] if job.work else None
    pair = f"{entry.key} {earlier and earlier.key}"
    taken[pair] = 0 if task.comments else taken.get(pair, 0) + 1
    if earlier and taken[pair] > _RETURNS:
        task.blocker = f"It keeps coming back after work on {earlier.id}. One seems to undo the other."
    elif entry.item.command and (hollow := cannot_fail(entry.item.command)):
        task.blocker = f"Its command can prove nothing: {hollow}"
    elif entry.item.unsure:
        task.blocker = "Its check could be a command or prose. A person confirms it, or binds another."
    others = tuple(work for work in job.work if work.key != entry.key)
    phase = Phase.COMMIT if task.blocker else Phase.CODE if entry.item.command else Phase.TEST
    context.save(key=entry.key, work=(*others, Work(entry.key, entry.id, entry.item.title)), phase=phase)
    if phase is not Phase.COMMIT:
        start(context.project, entry.key)
    why = ", which was never seen to work" if entry.never_worked else ", which has regressed"
    regressed = why * (entry.proof is Proof.REGRESSED)
    context.say("job", f"Took {entry.id}{regressed}: {entry.item.title}")
    return phase
