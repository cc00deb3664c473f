"""Telling the status changes that are news from those that the person's own keys made."""

import time
from itertools import zip_longest

from featledger.model.items import State
from featledger.model.runs import Result, Verdict
from featledger.model.snapshot import Entry, Snapshot, list_ids
from featledger.model.text import shorten, spaced
from featledger.views.labels import HELD_BACK, standing_word

_ECHO_SECONDS = 3
Move = tuple[Entry, Entry]  # as it was, and as it is


class OwnChanges:
    def __init__(self) -> None:
        self._expected: set[str] = set()
        self._held_back: set[str] = set()  # the keys of those that the person's last check held back
        self._undid = float("-inf")
        self.checking = False  # a check that the person asked for is running
        self.latest: set[str] = set()  # the keys of the items whose last move was the person's own

    def undoing(self) -> None:
        self._undid = time.monotonic()

    @property
    def just_undid(self) -> bool:
        """Whether an undo is recent. It names no items beforehand, so only the clock tells its echo."""
        return time.monotonic() - self._undid < _ECHO_SECONDS

    def expect(self, id: str) -> None:
        self._expected.add(id)

    def judged(self, result: Result, shown: Snapshot) -> None:
        """Expect the move that a result causes. Most cause none, and must not excuse a later edit."""
        if self.checking and result.objections:
            self._held_back.add(result.key)
        else:
            self._held_back.discard(result.key)
        passing = any(entry.id == result.id and entry.state is State.PASSING for entry in shown.entries)
        if self.checking and result.verdict is (Verdict.FAIL if passing else Verdict.PASS):
            self._expected.add(result.id)
        else:
            self._expected.discard(result.id)

    def others(self, before: Snapshot | None, now: Snapshot) -> list[Move]:
        if before is None or before.entries is now.entries or before.head.branch != now.head.branch:
            return []
        # Most entries are the very same, and in the same place.
        pairs = [pair for pair in zip_longest(before.entries, now.entries) if pair[0] is not pair[1]]
        old, new = {was.key: was for was, _ in pairs if was}, [entry for _, entry in pairs if entry]
        moves = [(old[e.key], e) for e in new if e.key in old and old[e.key].state is not e.state]
        news = [(was, entry) for was, entry in moves if not self._is_own(was, entry)]
        self.latest = (self.latest | {entry.key for _, entry in moves}) - {entry.key for _, entry in news}
        held = {e.key for e in new if e.objections and e.key in old and not old[e.key].objections}
        self.latest = (self.latest - held) | (held if self.checking else held & self._held_back)
        self._expected -= {entry.id for _, entry in moves}
        return news

    def _is_own(self, was: Entry, entry: Entry) -> bool:
        # One run can stand for many items, and its snapshot can arrive before its results do.
        just_run = self.checking and entry.last_run != was.last_run
        return not entry.flipped and (just_run or entry.id in self._expected)


def name_moves(moves: list[Move]) -> str:
    if len(moves) > 1:
        return f"{shorten(list_ids([entry for _, entry in moves]), 40)} changed status"
    before, after = move_words(moves[0])
    return f"{shorten(moves[0][1].id, 20)}: {before} → {after}"


def move_note(move: Move) -> str:
    """What follows a row that has just changed. It never contradicts the row's own word."""
    before, after = move_words(move)
    return f"← was {before}" if after == standing_word(move[1]) else f"now {after}"


def move_words(move: Move) -> tuple[str, str]:
    was, entry = move
    if standing_word(was) == standing_word(entry):  # a regression stays one when it is started or blocked
        # Beside "regressed" or "false claim", a plain "passing" would read as the truth.
        claim = HELD_BACK.word if entry.objections else "marked passing"
        return spaced(was.state), claim if entry.state is State.PASSING else spaced(entry.state)
    return standing_word(was), standing_word(entry)
