"""The most turns and time that a job can take. `limits` holds the job to it."""

import math

from featledger.jobs.limits import REPAIRS, REVIEW_ROUNDS, turns_for_item, turns_spent, with_reviews
from featledger.model.items import State
from featledger.model.job_choice import is_chosen
from featledger.model.jobs import Job, Phase, Setup
from featledger.model.records import record
from featledger.model.snapshot import Snapshot
from featledger.model.text import money, plural


@record
class Budget:
    setup: Setup
    items: int  # that are still to be built
    turns: int  # from now on
    spent: int = 0  # before it was resumed
    foreseen: int = 0  # the items, with those that it took before it was resumed
    may_grow: bool = True  # with further items

    @property
    def line(self) -> str:
        setup = self.setup
        minutes = min(self.turns * setup.turn_minutes, setup.max_minutes * setup.workers or math.inf)
        caps = [f"{setup.max_minutes:g} min at work"] * bool(setup.max_minutes)
        caps += [f"a reported cost of {money(setup.max_cost)}"] * bool(setup.max_cost)
        said = [
            f"For {plural(self.items, 'item')} it takes at most {plural(self.turns, 'turn')} "
            f"and {_hours(minutes)} of agents' time, besides checks and waits.",
            f"Each further item adds up to {plural(turns_for_item(setup), 'turn')}." * self.may_grow,
            f"It stops at {' or '.join(caps)}." * bool(caps),
        ]
        return " ".join(filter(None, said))


def budget_of(snapshot: Snapshot, setup: Setup, job: Job | None = None) -> Budget:
    """Allows for every try at every open item, and for a few turns that mend the check or a regression."""
    closed = (State.PASSING, State.DEPRECATED, State.BLOCKED)
    items = [entry for entry in snapshot.entries if entry.state not in closed and is_chosen(entry, setup)]
    tries = sum(1 if entry.item.command else 2 for entry in items) * setup.tries
    other = REPAIRS + REVIEW_ROUNDS * setup.tries * (Phase.PULL_REQUEST in setup.phases)
    allowed = max(0, setup.max_iterations - (job.iterations if job else 0)) if setup.max_iterations else None
    writing = tries + other if allowed is None else min(tries + other, allowed)
    reviewed = min(tries, writing)
    consulting = setup.tries * len({Phase.PLAN, Phase.EVALUATE}.intersection(setup.phases))
    return Budget(
        setup,
        len(items),
        with_reviews(setup, reviewed) + writing - reviewed + consulting,
        spent=turns_spent(job) if job else 0,
        foreseen=len({entry.key for entry in items}.union(work.key for work in (job.work if job else ()))),
        may_grow=writing != allowed or (reviewed < writing and Phase.REVIEW in setup.phases),
    )


def _hours(minutes: float) -> str:
    hours, rest = divmod(math.ceil(minutes), 60)
    return " ".join([f"{hours} h"] * bool(hours) + [f"{rest} min"] * bool(rest or not hours))
