"""The snapshot: all that a front end shows, immutable and already decided."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from featledger.model.config import Config
from featledger.model.errors import AmbiguousItem, UnknownItem
from featledger.model.findings import Finding, FindingKind
from featledger.model.grounds import NO_GROUNDS, Grounds, Strength
from featledger.model.items import Item, State
from featledger.model.jobs import Insight, Job, current_job
from featledger.model.notes import Backlog, Journal
from featledger.model.records import field, record, replace
from featledger.model.runs import Blame, Proof, Run
from featledger.model.text import name_some, plural

if TYPE_CHECKING:
    from featledger.model.activity import Activity
    from featledger.model.timeline import Timeline

WALK_THROUGH_TRAILER = "Featledger-Walk-Through"


FOR_REVIEW = "For review: "  # begins the note of an item that a job set aside for a held-back pass


@record
class Holder:
    """Who has the lease of an item."""

    job: int
    worker: int  # 0 for a job that works in a person's own tree
    landed: bool = False  # it is built, and its commit is still on the job's branch
    blocked: bool = False  # the job has blocked it, in a commit that is still there

    def __str__(self) -> str:
        if self.blocked:
            return f"job {self.job}, which has blocked it on its branch"
        if self.landed:
            return f"job {self.job}, whose branch holds the finished work"
        return f"worker {self.worker} of job {self.job}" if self.worker else f"job {self.job}"


@record
class Entry:
    """An item with what we know about it."""

    item: Item
    key: str  # stable across rewording and reordering
    state: State  # the file's, or the store's where the dialect has no word for it
    proof: Proof
    since: float | None = None  # when we saw it enter this state
    note: str = ""  # why it is blocked or deprecated, or what its claim said
    screenshots: tuple[str, ...] = ()
    last_run: Run | None = None
    activated: bool = False
    accepted: bool = True  # a person has accepted this wording and command
    accepted_command: str | None = None  # the command that a person last accepted
    flipped: bool = False  # set to passing outside, and has not passed since
    holds_gate: bool = False  # flipped while it was work in flight with a command
    blame: Blame | None = None  # what the last bisection found, until the item passes again
    unconfirmed: bool = False  # its proof is stale and its last recheck gave no pass, so it does not count
    reopened: bool = False  # a person took its last pass back
    never_worked: bool = False  # its proof is `regressed`, but only the ledger ever said that it passed
    grounds: Grounds = NO_GROUNDS  # of the pass that its proof rests on
    objections: tuple[FindingKind, ...] = ()  # the controls that hold that pass back
    agent_wrote: bool = False  # the test that its command runs, in a turn for that purpose
    needs_eye: str = ""  # why only a walk-through can judge it, as an agent answered
    not_built: str = ""  # the evidence that this claim was never built; the core of a snapshot has none
    awaits_walk: str = ""  # a job built it and no test can prove it, for this reason
    holder: Holder | None = None  # a job has it in hand, in another tree

    @property
    def id(self) -> str:
        return self.item.id

    @property
    def strength(self) -> Strength | None:
        return self.grounds.strength if self.item.command else None

    @property
    def is_aside_for_review(self) -> bool:
        return self.state is State.BLOCKED and (self.note or "").startswith(FOR_REVIEW)

    @property
    def standing(self) -> str:
        """The one word for a row: the proof where there is one, else the state."""
        if self.unconfirmed:
            return "unconfirmed"
        if self.never_worked:
            return "false_claim"
        if self.not_built:
            return "never_built"
        if self.is_aside_for_review and self.proof is Proof.NONE:
            return "for_review"
        if self.holder and self.proof is Proof.NONE and self.state not in (State.BLOCKED, State.DEPRECATED):
            return "leased"
        return (self.state if self.proof is Proof.NONE else self.proof)._value_  # `value` is slow


def walk_through_trailer(item: Item) -> str:
    """Marks the commit that built an item which needs an eye. Unlike a hash, it survives a rebase."""
    return f"{WALK_THROUGH_TRAILER}: {item.walk_hash}"


def in_state(entries: Iterable[Entry], state: State) -> list[Entry]:
    return [entry for entry in entries if entry.state is state]


def with_proof(entries: Iterable[Entry], proof: Proof) -> list[Entry]:
    return [entry for entry in entries if entry.proof is proof]


def list_ids(entries: Sequence[Entry]) -> str:
    return name_some([entry.item.id for entry in entries], 3)


@record
class GateStatus:
    open: bool
    reason: str | None = None  # None while it is open
    advice: str = ""
    key: str | None = None  # the item that holds it


@record
class Vcr:
    proven: int
    activated: int
    not_rechecked: int = 0  # of the proven: those whose proof is of other code or another environment

    @property
    def ratio(self) -> str:
        return f"{self.proven}/{self.activated}" if self.activated else "–"

    @property
    def caveat(self) -> str:
        """What must follow the ratio, or the count of the proven, wherever it is shown."""
        return f" ({self.not_rechecked} stale)" if self.not_rechecked else ""

    def __str__(self) -> str:
        """In words, for a reader who has not met the abbreviation."""
        if not self.activated:
            return "nothing started"
        return f"{self.proven} of {plural(self.activated, 'started item')} proven{self.caveat}"


@record
class Head:
    """Both are None outside git."""

    branch: str | None = None  # None when detached
    commit: str | None = None  # None before the first commit


@record
class Snapshot:
    """One project at one moment."""

    root: Path
    ledger: Path
    other_ledgers: tuple[Path, ...]  # candidates that lost to `ledger`
    head: Head
    config: Config
    entries: tuple[Entry, ...]  # in file order
    counts: Mapping[State, int]  # every state is present
    proofs: Mapping[Proof, int]  # every proof is present
    vcr: Vcr
    gate: GateStatus
    next: Entry | None
    findings: tuple[Finding, ...]  # worst first
    checked: bool  # whether any of these items has ever been run
    reviews: tuple[Finding, ...] = ()  # outside edits that wait for a person, one for each key
    config_accepted: bool = True
    auto_check: bool | None = None  # None until a person has been asked
    auto_tests: bool | None = None  # whether it may also run the project's own tests; None likewise
    code: str = ""  # the fingerprint; empty until something has run
    store_problem: str | None = None  # why it was taken without the store, and so holds no proof
    latest_run: Run | None = None  # of any process; `running` tells whether its log still grows
    # The rest comes from `snapshot/parts.py`; most headless verbs do not pay for it.
    notes_read: bool = False  # a watcher's first snapshot goes out before that, for speed
    backlog: Backlog = Backlog()
    journal: Journal = Journal()
    timeline: "Timeline | None" = None  # None until the replay has caught up with this branch
    activity: "tuple[Activity, ...]" = ()  # of agents in this worktree, newest first
    jobs: tuple[Job, ...] = ()  # started from this tree or working in it, newest first
    feed: "tuple[Activity, ...]" = ()  # of `job`, newest first
    feeds: "Mapping[int, tuple[Activity, ...]]" = field(default_factory=dict)  # of each open job
    followed: int | None = None  # the open job that a person chose to see, if not the newest
    insights: tuple[Insight, ...] = ()  # those that wait for a person
    last_activity: float | None = None
    code_changed: float = 0.0  # when the code was last seen to change, on the monotonic clock
    has_tests: bool = False  # some file is named like a test
    problem: str | None = None  # why this is the last good reading and not the current one

    @property
    def wanted(self) -> int:
        """How many items there are to prove. A deprecated one counts while that waits for review."""
        waiting = sum(review.kind is FindingKind.DEPRECATED for review in self.reviews)
        return len(self.entries) - self.counts[State.DEPRECATED] + waiting

    @property
    def job(self) -> Job | None:
        """The job that the front ends show and steer."""
        return next((job for job in self.jobs if job.number == self.followed), current_job(self.jobs))

    def following(self, number: int | None) -> "Snapshot":
        """The snapshot with that job as its `job`, for as long as it is open."""
        if number is None or number not in self.feeds or (self.job and self.job.number == number):
            return self
        own = tuple(each for each in self.activity if not each.worker)  # the rest is of another job's workers
        return replace(self, followed=number, feed=self.feeds[number], activity=own)

    @property
    def job_at_work(self) -> Job | None:
        """The job that has this very tree, and does its own checking."""
        live = (job for job in self.jobs if not job.state.has_ended and job.state != "interrupted")
        return next((job for job in live if job.root == str(self.root)), None)

    def find(self, reference: str) -> Entry:
        """The entry with this id, `@N` position or key."""
        wanted = reference.strip()
        matches = (
            [entry for entry in self.entries if entry.item.own_id == wanted]
            or [entry for entry in self.entries if wanted in (entry.key, f"@{entry.item.position}")]
            or [entry for entry in self.entries if entry.id.casefold() == wanted.casefold()]
        )
        if not matches:
            raise UnknownItem(f"{self.ledger.name} has no item {wanted!r}. `featledger list` shows the ids.")
        if len(matches) > 1:
            places = " or ".join(f"@{entry.item.position}" for entry in matches)
            raise AmbiguousItem(
                f"The id {wanted!r} is ambiguous: {len(matches)} items have it. Use {places}."
            )
        return matches[0]
