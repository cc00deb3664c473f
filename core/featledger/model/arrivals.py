"""Telling the claims and commits that arrive during a session from those that were there."""

from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, Snapshot


class Arrivals:
    def __init__(self) -> None:
        self._old: dict[str | None, set[str]] = {}  # by branch: what has been passing since we first saw it
        self._began: dict[str | None, str | None] = {}  # by branch: HEAD just before that
        self._last: Snapshot | None = None

    def see(self, snapshot: Snapshot) -> None:
        if snapshot.problem:
            return
        passing = {entry.key for entry in snapshot.entries if entry.state is State.PASSING}
        branch = snapshot.head.branch
        self._old[branch] = self._old.get(branch, passing) & passing
        self._began.setdefault(branch, (self._last or snapshot).head.commit)
        self._last = snapshot

    def claims(self, snapshot: Snapshot) -> list[Entry]:
        """The new claims that have no command, with those made by hand while nobody watched."""
        old = self._old.get(snapshot.head.branch)
        return [
            entry
            for entry in snapshot.entries
            if entry.proof is Proof.CLAIMED
            and not entry.item.command
            and (entry.flipped or (old is not None and entry.key not in old))
        ]

    def first_commit(self, snapshot: Snapshot) -> str | None:
        """The commit that this branch's new commits are compared with."""
        return self._began.get(snapshot.head.branch)
