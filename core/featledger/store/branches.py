"""What we remember of one ledger on one branch."""

import json
import time
from collections.abc import Iterator
from typing import Literal

from featledger.model.items import State
from featledger.model.records import field, mutable_record
from featledger.store.codec import Body
from featledger.store.database import Connection, decoding


@mutable_record
class ItemMeta:
    """What we know of one item beyond the file. Stored as JSON: add fields freely, rename none."""

    state: str | None = None  # a state that the dialect has no word for
    word: str = ""  # how the file said "not started", to say it the same way again
    since: float | None = None
    note: str = ""
    screenshots: list[str] = field(default_factory=list)
    started: bool = False
    regressed: Literal["check", "edit"] | None = None
    never_passed: bool = False  # when it was demoted, only the ledger's word said that it had worked
    regressed_at: str | None = None  # the commit that was HEAD
    flip: list[list[str]] = field(default_factory=list)  # [field, old, new] of an outside change to passing
    flipped_in_flight: bool = False
    provisional: bool = False  # it became passing by a pass that no person had reviewed
    false_claim: bool = False
    reopened: bool = False  # a person took its last pass back, so that loss is no regression
    removed: Body | None = None  # the item as it last stood
    deprecated_from: str | None = None  # its state before it was deprecated outside
    retired: list[str] = field(default_factory=list)  # specs that a person replaced on this branch
    ours: dict[str, list[str]] = field(default_factory=dict)  # our last edit of a field: [before, after]
    our_note: str = ""  # what we gave with that state, to give it again
    blame: Body | None = None
    needs_eye: list[str] = field(default_factory=list)  # the spec that no test can judge, and why
    block_edits: Body = field(default_factory=dict)  # what `block` did to its fields, for `unblock`
    worked: float = 0  # when a job's latest work on it reached this branch's records

    @property
    def never_worked(self) -> bool:
        """Whether its fall was a false claim. A commit that broke it shows that it did work once."""
        return self.regressed == "check" and self.never_passed and not (self.blame or {}).get("commit")

    def enter(self, overlay: State | None, now: float, note: str = "") -> None:
        """Notes a change of state, and clears whatever described the old state."""
        self.state, self.since, self.note, self.screenshots = overlay, now, note, []
        self.flip, self.flipped_in_flight, self.provisional, self.false_claim = [], False, False, False
        self.block_edits = {}


NO_META = ItemMeta()  # only ever read


@mutable_record
class BranchState:
    """A ledger as it was last seen on a branch, and what we know of its items."""

    data: bytes  # the ledger as last seen
    keys: list[str]  # of its items, in order
    commit: str | None = None
    held: set[str] = field(default_factory=set)  # proven here, or committed as passing: able to regress
    metadata: dict[str, ItemMeta] = field(default_factory=dict)
    dropped: list[str] | None = None  # the unfinished items of a list that was replaced
    former: list[str] | None = None  # the whole branch state of that list, in case it comes back
    birth: str = ""  # tells the branch from a later one of the same name
    stash: list[str] = field(default_factory=list)  # a stash's commit, then the keys that were held in it

    def meta(self, key: str) -> ItemMeta:
        """The item's metadata, for changing."""
        return self.metadata.setdefault(key, ItemMeta())

    def peek(self, key: str) -> ItemMeta:
        return self.metadata.get(key, NO_META)

    def packed(self) -> list[str]:
        """A copy that JSON can hold: the encoded state, then the ledger's text."""
        return [_encode(self), self.data.decode()]

    def keep_as_former(self) -> None:
        self.former = self.former or self.packed()

    def former_state(self) -> "BranchState | None":
        return unpack_branch_state(self.former) if self.former else None


def unpack_branch_state(packed: list[str]) -> BranchState:
    branch_state = _decode((packed[0], packed[1].encode()))
    assert branch_state is not None
    return branch_state


def load_branch_state(db: Connection, ledger: str, branch: str) -> BranchState | None:
    query = "SELECT memory, data FROM branches WHERE ledger = ? AND branch = ?"
    return _decode(db.execute(query, (ledger, branch)).fetchone())


def load_branch_state_of(db: Connection, ledger: str, branch: str, data: bytes) -> BranchState | None:
    """The branch's state, or None unless `data` is the ledger that was last seen there."""
    query = """SELECT memory FROM branches WHERE ledger = :ledger AND branch = :branch
        AND length(data) = length(:data) AND data = :data"""
    row = db.execute(query, {"ledger": ledger, "branch": branch, "data": data}).fetchone()
    return _decode(row and (row[0], data))


def encoded_marks(db: Connection, ledger: str, branch: str) -> str | None:
    """All of the branch's state but the ledger, as a text to compare with an earlier one."""
    row = db.execute(
        "SELECT memory FROM branches WHERE ledger = ? AND branch = ?", (ledger, branch)
    ).fetchone()
    return str(row[0]) if row else None


def other_branch_states(db: Connection, ledger: str, branch: str) -> Iterator[BranchState]:
    """The states of the few other branches that changed last, latest first."""
    query = "SELECT memory, data FROM branches WHERE ledger = ? AND branch != ? ORDER BY saved DESC LIMIT 8"
    return filter(None, map(_decode, db.execute(query, (ledger, branch)).fetchall()))


def save_branch_state(db: Connection, ledger: str, branch: str, branch_state: BranchState) -> None:
    row = (ledger, branch, time.time(), _encode(branch_state), branch_state.data)
    # With room for the whole ledger, its pages are not written out once when wiped and again when filled.
    db.execute(f"PRAGMA cache_size = -{2000 + len(branch_state.data) // 500}")
    db.execute("INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?, ?)", row)


def forget_branch(db: Connection, ledger: str, branch: str) -> None:
    for table in ("branches", "events", "counts", "steps"):
        db.execute(f"DELETE FROM {table} WHERE ledger = ? AND branch = ?", (ledger, branch))


def _encode(branch_state: BranchState) -> str:
    metadata = {
        key: {name: value for name, value in vars(meta).items() if value}
        for key, meta in branch_state.metadata.items()
    }
    body = vars(branch_state) | {
        "held": sorted(branch_state.held),
        "marks": {key: meta for key, meta in metadata.items() if meta},
    }
    del body["data"], body["metadata"]
    return json.dumps(body)


@decoding()
def _decode(row: tuple[str, bytes] | None) -> BranchState | None:
    if row is None:
        return None
    body = json.loads(row[0])
    metadata = {key: ItemMeta(**meta) for key, meta in body.pop("marks").items()}
    return BranchState(row[1], **body | {"held": set(body["held"]), "metadata": metadata})
