"""What the marks, the runs and the accepted wordings together say of each item."""

from functools import cached_property

from featledger.model.config import Config
from featledger.model.items import Item, State
from featledger.model.reviews import CONFIG_KEY
from featledger.model.runs import Blame, Proof, Verdict
from featledger.model.view import Entry
from featledger.snapshot.observe import Reading
from featledger.store.accepted import accepted_versions
from featledger.store.codec import Body, to_config, to_item
from featledger.store.memory import NO_MARK, Mark
from featledger.store.runs import Showing

ACTIVATED_STATES = (State.ACTIVE, State.BLOCKED, State.PASSING)
_CURRENT = (Proof.VERIFIED, Proof.ATTESTED)


class Knowledge:
    def __init__(self, reading: Reading, code: str) -> None:
        self.reading = reading
        self.code = code
        evidence = reading.project.evidence(reading.db, code)
        self.last_runs, self.latest_run = evidence.last_runs, evidence.latest_run
        self._on_this_code, self._successes = evidence.on_this_code, evidence.successes
        self._walks, self._accepted = evidence.walks, evidence.accepted
        self._settings = reading.config.exam
        self.config_accepted = self.is_accepted(CONFIG_KEY, self._settings)

    def is_accepted(self, key: str, exam: str) -> bool:
        if (key, exam) in self._accepted:
            return exam not in self.reading.memory.peek(key).retired
        # An item may have had another key on another branch. It may not borrow a neighbour's exam.
        return key not in self._reviewed_keys and exam in self._ownerless_exams

    @cached_property
    def _reviewed_keys(self) -> set[str]:
        return {key for key, _ in self._accepted}

    @cached_property
    def _ownerless_exams(self) -> set[str]:
        known = {*self.reading.memory.keys, *self.reading.memory.marks}
        return {exam for key, exam in self._accepted if key not in known}

    def accepted_item(self, key: str) -> Item | None:
        body = self._accepted_body(key)
        return to_item(body) if body else None

    def accepted_config(self) -> Config:
        return to_config(self._accepted_body(CONFIG_KEY) or {})

    def _accepted_body(self, key: str) -> Body | None:
        versions = accepted_versions(self.reading.db, self.reading.project.name, key)
        return next((body for exam, body in versions.items() if self.is_accepted(key, exam)), None)

    def entry(self, key: str, item: Item) -> Entry:
        mark = self.reading.memory.marks.get(key)
        if mark is None and (key, item.exam) in self._accepted:
            return self._plain_entry(key, item)
        mark = mark or NO_MARK
        state = State(mark.state) if mark.state else item.state
        accepted = self.is_accepted(key, item.exam)
        standard = item if accepted else self.accepted_item(key)
        accepted_command = standard.command if standard else None
        has_command = bool(item.command or accepted_command)
        earned = self._earned(item, accepted, mark) if state is State.PASSING else Proof.NONE
        regressed = mark.regressed is not None and not self._is_undone(mark, earned, has_command)
        flipped = bool(mark.flip) and not self._proof_on_this_code(item)
        # What it passed under has since been taken away, which leaves it no better than a flip by hand.
        flipped |= mark.provisional and earned is Proof.CLAIMED
        return Entry(
            item,
            key,
            state,
            Proof.REGRESSED if regressed else earned,
            since=mark.since,
            note=mark.note or (item.blocker if state is State.BLOCKED else ""),
            screenshots=tuple(mark.screenshots),
            last_run=self.last_runs.get(key),
            activated=is_activated(state, mark),
            accepted=accepted,
            accepted_command=accepted_command,
            flipped=flipped,
            holds_gate=flipped and mark.flipped_in_flight and has_command,
            blame=Blame(**mark.blame) if mark.blame else None,
        )

    def _plain_entry(self, key: str, item: Item) -> Entry:
        """The short way to the same answer for most items: those accepted, and with no mark."""
        state, run = item.state, self.last_runs.get(key)
        proof, note, activated = Proof.NONE, "", state in ACTIVATED_STATES
        if activated and state is State.PASSING:
            proof = self._earned(item, True, NO_MARK)
        elif activated and state is State.BLOCKED:
            note = item.blocker
        return Entry(item, key, state, proof, None, note, (), run, activated, True, item.command)

    def is_proven_now(self, key: str, item: Item) -> bool:
        """Leaving aside a regression that is still on record."""
        earned = self._earned(item, self.is_accepted(key, item.exam), self.reading.memory.peek(key))
        return item.state is State.PASSING and earned in _CURRENT

    def verdict_on_this_code(self, exam: str) -> str | None:
        latest = self._on_this_code.get(exam)
        return latest.verdict if latest else None

    def found_broken(self, item: Item) -> bool:
        """By a person, on this very code. Its command evidently does not see the fault."""
        return bool(self._walks) and self.verdict_on_this_code(item.walk_exam) == Verdict.FAIL

    def _standing_walk(self, item: Item) -> Showing | None:
        """A person's last word on this wording, if it was that it works."""
        walk = self._walks.get(item.walk_exam) if self._walks else None
        return walk if walk and walk.verdict == Verdict.PASS else None

    def _proof_on_this_code(self, item: Item) -> tuple[Proof, Showing] | None:
        ran = self.verdict_on_this_code(item.exam)
        if ran == Verdict.PASS and not self.found_broken(item):
            return Proof.VERIFIED, self._on_this_code[item.exam]
        walked = self._standing_walk(item) and self.verdict_on_this_code(item.walk_exam) == Verdict.PASS
        return (
            (Proof.ATTESTED, self._on_this_code[item.walk_exam]) if walked and ran != Verdict.FAIL else None
        )

    def _earned(self, item: Item, accepted: bool, mark: Mark) -> Proof:
        """The proof of an item that the file calls passing."""
        ran = self._successes.get(item.exam)
        proof, success = self._proof_on_this_code(item) or (Proof.STALE, ran or self._standing_walk(item))
        # A pass on other code, perhaps on another branch, does not back a flip made by hand.
        if success is None or (mark.flip and proof is Proof.STALE):
            return Proof.CLAIMED
        same_settings = success.settings == self._settings
        # A pass under settings that were accepted at the time is only out of date once they are replaced.
        if not (same_settings or (CONFIG_KEY, success.settings) in self._accepted):
            return Proof.CLAIMED
        if ran and ran.verdict == Verdict.FLAKY:
            return Proof.FLAKY
        return proof if accepted and (self.config_accepted or not same_settings) else Proof.UNREVIEWED

    def _is_undone(self, mark: Mark, earned: Proof, has_command: bool) -> bool:
        """An outside edit took the item back, and another has put it right.

        Undoing the edit before the next commit is enough. After that it takes a pass, if there is a command.
        """
        if mark.regressed != "edit" or earned is Proof.NONE:
            return False
        return earned in _CURRENT or not has_command or mark.regressed_at == self.reading.memory.commit


def is_activated(state: State, mark: Mark) -> bool:
    if state is State.DEPRECATED:
        return mark.deprecated_from is not None and (mark.started or mark.deprecated_from in ACTIVATED_STATES)
    return mark.started or state in ACTIVATED_STATES
