"""What a job's steps remember, so that a new driver can resume it.

All of it is stored as JSON: add fields with defaults, and rename none. Files are kept as Latin-1 text.
"""

from typing import Literal

from pydantic import BaseModel

from featledger.model.jobs import JobState, Phase

TaskKind = Literal["item", "repair", "comments"]
Hashes = dict[str, str]  # of changed files, by name


class Baseline(BaseModel):
    """How the items stood at some moment, to tell what an agent has done to them since."""

    states: dict[str, str]
    regressed: list[str]
    reviews: list[str]
    held: list[str] = []  # the keys of the items whose pass a control held back


class Task(BaseModel):
    """The work in hand, from its first turn until it is committed or set aside."""

    kind: TaskKind
    first_turn: int  # its place in the job's turns
    judged: int  # how many of the job's turns Verify has seen
    before: Baseline
    ignored: list[str]  # never ours, even if the agent edits .gitignore
    found: Hashes  # changes that were there already
    questions: list[str]  # that were open already
    failure: str = ""  # for the agent's next turn, like `comments`
    comments: list[str] = []
    verdict: str = ""  # one line on the last try, which is committed: no word of a check or a hook
    remarks: list[str] = []  # what the agent did that we undid
    flipped: list[str] = []  # the keys of items that it marked passing, which are yet to be checked
    subject: str = ""  # of the agent's own commit
    journal: str = ""  # our entry, as it stands in the file
    copies: int = 0  # of those words, once it is written
    aside: str = ""  # the branch
    blocker: str = ""  # why it is being given up
    held: str = ""  # why a control last held its pass back, in our own words
    held_ids: list[str] = []  # the items that this was about
    review: str = ""  # the branch with the agent's version at that time
    guarded: list[str] = []  # the keys of passing items whose tests it weakened, and which must pass again
    # For an item with no command:
    offered: str = ""  # the command that the last test turn bound, until it is judged
    test: str = ""  # the command of its frozen test
    frozen: dict[str, str] = {}  # the files that were written for that test, by name
    eye: str = ""  # why no test can prove it


class BeforeTurn(BaseModel):
    """What an agent may not change, as it was when its turn began."""

    commit: str
    standing: Baseline
    config: str | None
    lessons: str | None
    approvals: str | None = None
    unbound: bool = False  # the item in hand had no command, or only the test that this job froze
    ahead: list[str] = []  # the tips of other branches, whose work is not the agent's


class OpenTurn(BaseModel):
    phase: Phase
    began: float
    place: int  # in the job's turns
    key: str | None
    id: str | None
    before: BeforeTurn


class UncommittedCode(BaseModel):
    hashes: Hashes
    tree: str
    ignored: list[str]


class UsageLimit(BaseModel):
    until: float
    waits: int  # in a row


class Checkpoint(BaseModel):
    """The job's own tree at some moment."""

    commit: str
    tree: str  # with what was not committed
    marks: list[str]  # the packed branch state
    laid: str = ""  # which of the uncommitted edits were the person's


class Arrival(BaseModel):
    key: str
    commit: str  # on the job's branch
    result: str = ""  # as in `Work`


class Stuck(BaseModel):
    """Why the job's commits could not be rechecked on this commit of the person's."""

    commit: str
    reason: str
    until: float


class Landing(BaseModel):
    base: str = ""  # the last commit that the job's branch and the person's are known to have shared
    pending: Checkpoint | None = None  # where the tree and the branch go, once the trial under way is over
    left_at: str = ""  # where the branch stood as that trial began
    landed: dict[str, Arrival] = {}  # of the latest candidates, so that none lands twice
    proven: list[str] = []  # the specs that passed at the last recheck
    told: str = ""  # the digest of the records whose marks the person's tree has got
    stuck: Stuck | None = None


class Planning(BaseModel):
    known: list[str]  # the keys of the items that were there before
    proposed: list[dict[str, str]] | None = None  # None until the planner has answered
    ids: list[str | None] = []  # of those dealt with so far


class PullRequestProgress(BaseModel):
    branch: str = ""  # its name on the remote
    routed: list[str] = []  # the ids of the comments that went to Code
    rounds: int = 0
    pushed: str = ""
    disclosed: list[str] = []  # the keys of the regressions that the body names
    taking: str = ""  # someone else's commit, on its way into the job's branch
    merge_asked: str = ""  # for this head


class Rework(BaseModel):
    """Why a candidate was sent back, and the files that hold conflict markers now."""

    cause: str
    output: str = ""
    conflicts: list[str] | None = None  # None until its work has been moved


class Order(BaseModel):
    """A leased item, from its lease until its verdict."""

    key: str
    id: str
    title: str
    tip: str  # the commit that the work lies on
    comments: list[str] = []  # a person's answers
    blocker: str = ""  # why it is to be blocked without a turn
    remark: str = ""  # why it is taken, if it has passed before
    begun: bool = False
    commit: str = ""  # what was handed in
    rework: Rework | None = None
    halt: str = ""  # why the job cannot go on


class Progress(BaseModel):
    driven: bool = False  # whether a driver has begun it
    set_up: bool = False  # whether the config's `setup` has run in its worktree
    prompts: dict[str, str] | None = None  # the project's own templates, as they were before the first turn
    planning: Planning | None = None
    landing: Landing = Landing()
    task: Task | None = None
    turn: OpenTurn | None = None  # until the cleanup after it is done
    consulting: UncommittedCode | None = None  # before the turn of an agent that may not change it
    limited: UsageLimit | None = None
    left: Hashes | None = None  # the tree as the job left it, while it waits
    rested: bool = False  # whether it has waited since the last Verify
    repairs_from: int | None = None  # the first turn since the project check was last green
    taken: dict[str, int] = {}  # how often an item followed another, by their two keys
    questions: dict[str, list[str]] = {}  # that blocked items wait on, by key
    blocks: dict[str, str] = {}  # the notes of those items, to tell a later block from the job's
    unblocked: list[str] = []  # the keys that an answer has freed, which it does only once
    answers: dict[str, list[str]] = {}  # for each item's next turn
    pull_request: PullRequestProgress = PullRequestProgress()
    visiting: str | None = None  # the merged commit that is checked out for its sweep
    pull_request_end: str = ""  # what came of it
    own_reason: str = "The job stopped on an error."  # for the journal, which quotes no other program
    ending: tuple[JobState, str] | None = None  # with the reason, while the job winds up
    clearing: bool = False  # the reason is whole, and its own worktree may be gone
    halt: str = ""  # why it takes no further item, and ends once the workers are done
    order: Order | None = None  # a worker's
    closed: Task | None = None  # the work that a worker handed in, in case it is sent back
