"""A job: one run of the agent loop. All of it is stored as JSON: add fields with defaults, rename none."""

import time
from collections.abc import Iterable, Mapping
from enum import StrEnum

from featledger.model.records import record, replace, setting


class Phase(StrEnum):
    PLAN = "plan"
    SMOKE = "smoke"  # the project check and a sweep, then the choice of the next item
    TEST = "test"  # only for an item with no command
    CODE = "code"
    VERIFY = "verify"
    REVIEW = "review"
    COMMIT = "commit"
    LAND = "land"  # a worker's commit is rechecked on the merged code
    PULL_REQUEST = "pull_request"
    EVALUATE = "evaluate"


OPTIONAL_PHASES = (Phase.PLAN, Phase.REVIEW, Phase.PULL_REQUEST, Phase.EVALUATE)
WRITING_PHASES = (Phase.TEST, Phase.CODE)  # their agents may change files


class JobState(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"  # by a person
    PARKED = "parked"  # it goes on by itself
    INTERRUPTED = "interrupted"  # never stored: it has not ended, and its process is gone
    STOPPED = "stopped"  # by a person, a limit or a fault
    FINISHED = "finished"  # nothing was left that it could do

    @property
    def has_ended(self) -> bool:
        return self in (JobState.STOPPED, JobState.FINISHED)


class Ending(StrEnum):
    """How an agent's process ended. None of these says that the work is done."""

    EXITED = "exited"
    FAILED = "failed"  # it crashed, or its stream reports an error
    CANNOT_RUN = "cannot_run"  # no such command, or not logged in: another try would not help
    LIMITED = "limited"  # by a usage limit
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"


class Right(StrEnum):
    """What a job's agents may do on this machine."""

    WRITE = "write"  # in their tree, from a sandbox
    NETWORK = "network"
    ANYTHING = "anything"  # that the person can


@record
class Setup:
    """The config's `[run]` table with a person's choices on top. A job keeps its own copy."""

    agent: str = setting("", "claude, codex or pi, perhaps with arguments; or any other command.")
    planner: str = setting("", "The command that plans, if not `agent`.")
    reviewer: str = setting("", "The command that does the code review, if not `agent`.")
    evaluator: str = setting("", "The command that evaluates, if not `agent`.")
    phases: tuple[Phase, ...] = setting((), "The optional phases that are on.")
    description: str = ""  # what the job is for
    worktree: bool | None = setting(
        None, "true leaves the commits on the job's branch; false works in your own tree, with one agent."
    )
    tries: int = setting(3, "Coding turns for each item before it is blocked.", gt=0)
    turn_minutes: float = setting(45, "The limit for one turn of an agent.", gt=0)
    max_iterations: int = setting(0, "Turns that write code or tests, in all; 0 for no limit.", ge=0)
    max_minutes: float = setting(0, "Time at work; 0 for no limit.", ge=0)
    max_cost: float = setting(0, "Dollars, as the agents report them; 0 for no limit.", ge=0)
    reviewers: tuple[str, ...] = setting((), "The logins asked for a code review of the pull request.")
    sandbox: bool = setting(True, "Use the agent's own sandbox, where it has one that works here.")
    push_unpushed: bool = False  # the person let the pull request hold their own unpushed commits
    workers: int = setting(1, "How many agents work side by side.", gt=0)
    ids: tuple[str, ...] = ()  # the items to work on, with those of `categories`; with neither, all
    categories: tuple[str, ...] = ()

    @property
    def in_place(self) -> bool:
        """Whether the agent works in the person's own tree."""
        return self.worktree is False

    @property
    def delivers(self) -> bool:
        """Whether landed commits go on to the branch that the job was started from."""
        return self.worktree is None


@record
class Turn:
    """One invocation of an agent."""

    phase: Phase
    started: float
    seconds: float
    ending: Ending
    key: str | None = None  # None for a turn that is about no item
    id: str | None = None
    cost: float | None = None  # None where the agent does not say
    tokens: int | None = None
    outcome: str = ""  # one line: what came of it, such as the verdict that followed


@record
class Work:
    """What a job did about one item."""

    key: str
    id: str
    title: str
    # passed, built (it waits for a walk-through), blocked or set_aside; empty while it is under way.
    # The first release also wrote claimed.
    result: str = ""
    commit: str | None = None
    aside: str | None = None  # the branch that holds its half-done work
    held: str = ""  # what a person is asked to review, if a control held its pass back

    @property
    def is_done(self) -> bool:
        return self.result in ("passed", "built", "claimed")


@record
class Lane:
    """What one worker is doing. An idle one has no `key`; one that waits to land is in the land phase."""

    number: int  # from 1
    state: JobState = JobState.RUNNING
    phase: Phase = Phase.SMOKE
    since: float = 0.0  # when it entered this state and phase
    key: str | None = None
    id: str | None = None
    title: str = ""
    attempt: int = 0
    attempts_allowed: int = 0
    cost: float | None = None  # of all its turns
    root: str = ""  # its worktree
    is_giving_up: bool = False  # its work goes aside, and only the records of that land


@record
class Job:
    number: int
    setup: Setup
    home: str  # the tree that it was started from
    root: str  # the tree that it works in
    started: float
    branch: str | None = None
    state: JobState = JobState.RUNNING
    phase: Phase = Phase.SMOKE
    since: float = 0.0  # when it entered this state and phase
    key: str | None = None  # the item in hand
    attempt: int = 0  # the try at the work in hand, from 1; an item that is taken again starts afresh
    attempts_allowed: int = 0
    reason: str = ""  # why it is parked, or why it ended
    until: float | None = None  # when a parked job goes on, if that is known
    seconds: float = 0.0  # at work, up to `since`
    turns: tuple[Turn, ...] = ()
    work: tuple[Work, ...] = ()
    proven: int = 0  # VCR in its tree, when it last looked
    activated: int = 0
    not_rechecked: int = 0
    pull_request: str | None = None  # its address
    from_branch: str | None = None  # what `home` was on at the start
    from_commit: str | None = None
    ledger: str = ""  # relative to the root, since a tree may hold several
    pushed: bool = False  # when it ended, its pull request held every commit of its branch
    left_unmended: bool = False  # it ended amid work on a red check or on reviewers' comments
    plan: str = ""  # the planner's words
    queue: tuple[str, ...] = ()  # the ids that wait to land, in order
    waiting: str = ""  # why landed commits wait on the job's branch
    undelivered: int = 0  # how many do
    lanes: tuple[Lane, ...] = ()  # read from the workers' records
    rights: tuple[Right, ...] = ()  # what it said at its start that its agents may do
    most_turns: int = 0  # likewise, for `foreseen` items; 0 in a job of the first release
    foreseen: int = 0
    pausing: bool = False  # asked for, and waiting for the turn to end; read from the requests, like `notes`
    notes: tuple[str, ...] = ()  # a person's, waiting for the agent's next turn

    @property
    def cost(self) -> float | None:
        known = [turn.cost for turn in self.turns if turn.cost is not None]
        return sum(known) if known else None

    @property
    def time_at_work(self) -> float:
        running = self.state is JobState.RUNNING and self.since
        return self.seconds + (max(0, time.time() - self.since) if running else 0)

    @property
    def passed(self) -> int:
        return sum(work.result == "passed" for work in self.work)

    @property
    def in_hand(self) -> Work | None:
        return next((work for work in self.work if work.key == self.key), None)

    @property
    def awaits_resume(self) -> bool:
        return self.pausing or self.state in (JobState.PAUSED, JobState.INTERRUPTED)

    def turns_on(self, key: str) -> tuple[Turn, ...]:
        return tuple(turn for turn in self.turns if turn.key == key)

    @property
    def iterations(self) -> int:
        """What `max_iterations` limits."""
        return sum(self.tries(phase=phase) for phase in WRITING_PHASES)

    def tries(self, key: str | None = None, phase: Phase = Phase.CODE) -> int:
        """Counts a phase's turns, on one item or all. One that a limit or a person cut short is no try."""
        return sum(
            turn.phase is phase and turn.ending not in (Ending.LIMITED, Ending.CANCELLED)
            for turn in (self.turns if key is None else self.turns_on(key))
        )


def open_jobs(jobs: Iterable[Job]) -> list[Job]:
    """Those that have not ended."""
    return [job for job in jobs if not job.state.has_ended]


def with_workers(job: Job, workers: Mapping[int, Job]) -> Job:
    """The job as people see it: with every worker's turns, and the first item at work as the one in hand."""
    if not workers:
        return job
    lanes = tuple(_lane(number, worker) for number, worker in workers.items())
    turns = [turn for worker in workers.values() for turn in worker.turns]
    handed_in = (lane for lane in lanes if lane.phase is Phase.LAND and not lane.is_giving_up)
    landing = sorted(handed_in, key=lambda lane: lane.since)
    job = replace(job, queue=tuple(lane.id or "" for lane in landing))
    job = replace(job, lanes=lanes, turns=(*job.turns, *sorted(turns, key=lambda turn: turn.started)))
    first = min((lane for lane in lanes if lane.key), key=lambda lane: lane.phase is Phase.LAND, default=None)
    if first is None:
        return job
    return replace(
        job, key=first.key, phase=first.phase, attempt=first.attempt, attempts_allowed=first.attempts_allowed
    )


def _lane(number: int, worker: Job) -> Lane:
    lane = Lane(number, worker.state, worker.phase, worker.since, cost=worker.cost, root=worker.root)
    for work in worker.work:
        lane = replace(lane, key=work.key, id=work.id, title=work.title)
        lane = replace(lane, is_giving_up=bool(work.result) and not work.is_done)
        lane = replace(lane, attempt=worker.attempt, attempts_allowed=worker.attempts_allowed)
    return lane


def current_job(jobs: Iterable[Job]) -> Job | None:
    """The job that is meant when none is named: the one that has not ended, else the newest."""
    return min(jobs, key=lambda job: (job.state.has_ended, -job.number), default=None)


@record
class Insight:
    """Something that an agent learnt, on its way to the lessons file."""

    number: int
    text: str
    time: float
    state: str = "recorded"  # then proposed or passed_over by Evaluate, and accepted or rejected
    job: int | None = None
    phase: Phase | None = None
    id: str | None = None  # of the item that was in hand
