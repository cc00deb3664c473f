"""The caps that end a job, and how long it waits for an agent's usage limit."""

import math
import time

from featledger.model.jobs import WRITING_PHASES, Ending, Job, Phase, Setup
from featledger.model.text import money, plural

REPAIRS = 3
REVIEW_ROUNDS = 5  # of a pull request
USAGE_WAITS = 30  # in a row: with no reset time given, about a day
FIRST_WAIT = 60.0
LONGEST_WAIT = 3600.0
FAILED_ITEMS = 3
COST_UNKNOWN = "The agent reports no cost, so the cost limit cannot hold. Limit the turns or the minutes."


def seconds_left(job: Job) -> float:
    return job.setup.max_minutes * 60 - job.time_at_work if job.setup.max_minutes else math.inf


def reached(job: Job, phase: Phase, under_way: int = 0, reviewing: int = 0) -> str | None:
    """Why there can be no further turn in this phase, with so many iterations and reviews elsewhere."""
    setup = job.setup
    if phase in WRITING_PHASES and 0 < setup.max_iterations <= job.iterations + under_way:
        return f"It reached its limit of {plural(setup.max_iterations, 'turn')}."
    most = job.most_turns + max(0, len(job.work) - job.foreseen) * turns_for_item(setup)
    if job.most_turns and turns_spent(job) + under_way + reviewing >= most:
        return f"It has taken the {plural(most, 'turn')} that it named as its most."
    if seconds_left(job) <= 0:
        return f"It reached its limit of {setup.max_minutes:g} min."
    if 0 < setup.max_cost <= (job.cost or 0):
        return f"It has cost {money(job.cost)}, and its limit is {money(setup.max_cost)}."
    return _unreported_cost(job) if setup.max_cost else None


def turns_spent(job: Job) -> int:
    return sum(job.tries(phase=phase) for phase in Phase)


def turns_for_item(setup: Setup) -> int:
    """The most for one item: the tries at its test and at its code, and their reviews."""
    return with_reviews(setup, 2 * setup.tries)


def with_reviews(setup: Setup, tries: int) -> int:
    """Adds the reviewer's turns. It is asked again while its answer is of no use."""
    return tries * (1 + setup.tries * (Phase.REVIEW in setup.phases))


def _unreported_cost(job: Job) -> str | None:
    """Counts the turns with no cost, such as those that were cut short, at the others' price per second."""
    setup, silent = job.setup, [turn for turn in job.turns if turn.cost is None]
    if priced := sum(turn.seconds for turn in job.turns if turn.cost is not None):
        unpriced = sum(turn.seconds for turn in silent if turn.ending is not Ending.LIMITED)
        if (cost := (job.cost or 0) * (1 + unpriced / priced)) >= setup.max_cost:
            return (
                f"It has cost about {money(cost)}, counting the turns that reported nothing, "
                f"and its limit is {money(setup.max_cost)}."
            )
        return None
    worked = any(
        turn.phase in WRITING_PHASES and turn.ending in (Ending.EXITED, Ending.TIMEOUT) for turn in silent
    )
    return COST_UNKNOWN if worked and not (setup.max_iterations or setup.max_minutes) else None


def agent_is_broken(job: Job) -> bool:
    """Whether the agent crashed throughout the last items. Going on would block the whole ledger."""
    latest = [work for work in job.work if work.result][-FAILED_ITEMS:]
    return len(latest) == FAILED_ITEMS and all(
        work.result == "blocked" and {turn.ending for turn in job.turns_on(work.key)} == {Ending.FAILED}
        for work in latest
    )


def usage_wait_ends(resets: float | None, waits_before: int) -> float:
    """When to try again: at the reset, or if that is unknown or past, after a wait that doubles."""
    now = time.time()
    if resets is not None and resets > now:
        return resets
    return now + min(LONGEST_WAIT, FIRST_WAIT * 2.0**waits_before)
