"""What the metadata, the runs and the accepted wordings together say of each item."""

from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple
from weakref import WeakKeyDictionary

from featledger.git.commits import message_lines
from featledger.model.config import Config
from featledger.model.findings import FindingKind
from featledger.model.grounds import NO_GROUNDS, Grounds
from featledger.model.items import Doubt, Item, State
from featledger.model.records import replace
from featledger.model.reviews import CONFIG_KEY
from featledger.model.runs import Blame, Proof, Verdict
from featledger.model.snapshot import WALK_THROUGH_TRAILER, Entry, walk_through_trailer
from featledger.snapshot.observation import Observation
from featledger.store.accepted import WAIVER_KEY, accepted_versions, chosen_commands
from featledger.store.agent_marks import read_agent_marks
from featledger.store.branches import NO_META, ItemMeta
from featledger.store.codec import Body, to_config, to_item
from featledger.store.proof_inputs import ProofInputs
from featledger.store.runs import RunVerdict

ACTIVATED_STATES = (State.ACTIVE, State.BLOCKED, State.PASSING)
_CURRENT = (Proof.VERIFIED, Proof.ATTESTED)
_UNFINISHED = (None, Verdict.CANCELLED)


class _Assessed(NamedTuple):
    settings: tuple[str, bool]
    entries: tuple[Entry, ...]
    special: set[str]  # the keys whose entries rest on more than the item, the settings and the runs


_last_assessed: WeakKeyDictionary[ProofInputs, _Assessed] = WeakKeyDictionary()


class Assessment:
    """Works out each item's state and proof, for one observation and one fingerprint of the code."""

    def __init__(self, reading: Observation, code: str) -> None:
        self.reading = reading
        self.code = code
        evidence = self._evidence = reading.project.proof_inputs(reading.db, code)
        self.last_runs, self.latest_run = evidence.last_runs, evidence.latest_run
        self._on_this_code, self._successes = evidence.on_this_code, evidence.successes
        self._walks, self._accepted = evidence.walks, evidence.accepted
        self._marks = read_agent_marks(reading.db, reading.project.name)
        self._settings = reading.config.spec_hash
        self.config_accepted = self.is_accepted(CONFIG_KEY, self._settings)

    def is_accepted(self, key: str, spec_hash: str) -> bool:
        if (key, spec_hash) in self._accepted:
            return spec_hash not in self.reading.branch_state.peek(key).retired
        # An item may have had another key on another branch. It may not borrow a neighbour's spec.
        return key not in self._evidence.reviewed_keys and spec_hash in self._ownerless_hashes

    @cached_property
    def _ownerless_hashes(self) -> set[str]:
        known = {*self.reading.branch_state.keys, *self.reading.branch_state.metadata}
        return {spec_hash for key, spec_hash in self._accepted if key not in known}

    def accepted_item(self, key: str) -> Item | None:
        body = self._accepted_body(key)
        return to_item(body) if body else None

    def accepted_config(self) -> Config:
        return to_config(self._accepted_body(CONFIG_KEY) or {})

    def _accepted_body(self, key: str) -> Body | None:
        versions = accepted_versions(self.reading.db, self.reading.project.name, key)
        return next((body for spec_hash, body in versions.items() if self.is_accepted(key, spec_hash)), None)

    @cached_property
    def _chosen_commands(self) -> set[tuple[str, str]]:
        return chosen_commands(self.reading.db, self.reading.project.name)

    def objections(self, item: Item, grounds: Grounds) -> tuple[FindingKind, ...]:
        """The controls that hold a pass with these grounds back, and that no person has overruled."""
        found = grounds.objections(item.spec_hash)
        return tuple(kind for kind, waiver in found.items() if (WAIVER_KEY, waiver) not in self._accepted)

    def entries(self) -> tuple[Entry, ...]:
        """The entry of every item. Most are the very ones of the last reading with the same runs."""
        branch_state, settings = self.reading.branch_state, (self._settings, self.config_accepted)
        special = {*branch_state.metadata, *self._marks.written, *self._marks.built}
        last = _last_assessed.get(self._evidence)
        known, changing = (last.entries, last.special | special) if last else ((), special)

        def assess(key: str, item: Item) -> Entry:
            if item.unsure or (key, item.spec_hash) not in self._accepted:
                special.add(key)
            return self.entry(key, item)

        earlier = chain(known if last and last.settings == settings else (), repeat(None))
        entries = tuple(
            was if was and was.item is item and was.key == key and key not in changing else assess(key, item)
            for key, item, was in zip(branch_state.keys, self.reading.ledger.items, earlier, strict=False)
        )
        _last_assessed[self._evidence] = _Assessed(settings, entries, special)
        return entries

    def entry(self, key: str, item: Item) -> Entry:
        entry = self._entry(key, item)
        if key in self._marks.written and self._marks.written[key] == item.command:
            entry = replace(entry, agent_wrote=True)
        elif key in self._marks.built and self._awaits_walk(entry):
            entry = replace(entry, awaits_walk=self._marks.built[key][1])
        if (passed := self._successes.get(item.spec_hash)) is None:
            return entry
        here = self._on_this_code.get(item.spec_hash)
        grounds = (here if here and here.verdict == Verdict.PASS else passed).grounds
        if grounds is NO_GROUNDS:
            return entry
        if grounds.cheats:
            standing = (each for each in grounds.cheats if (WAIVER_KEY, each.waiver) not in self._accepted)
            grounds = replace(grounds, cheats=tuple(standing))
        is_held = entry.proof in (Proof.UNREVIEWED, Proof.REGRESSED) and entry.state is State.PASSING
        return replace(entry, grounds=grounds, objections=self.objections(item, grounds) if is_held else ())

    def _awaits_walk(self, entry: Entry) -> bool:
        """Whether this branch has the commit that built the item, and nobody has walked it since."""
        run, head = entry.last_run, self.reading.head.commit
        walked = run and run.by_person and run.started > self._marks.built[entry.key][0]
        if walked or not head or entry.item.command or entry.state in (*ACTIVATED_STATES, State.DEPRECATED):
            return False
        said = message_lines(self.reading.project.root, head, WALK_THROUGH_TRAILER)
        return walk_through_trailer(entry.item) in said

    def _entry(self, key: str, item: Item) -> Entry:
        if (
            item.unsure
            and item.doubt is Doubt.LIKE_COMMAND
            and (key, item.spec_hash) in self._chosen_commands
        ):
            item = replace(item, command=item.unsure, doubt=None, unsure="")
        meta = self.reading.branch_state.metadata.get(key)
        if meta is None and (key, item.spec_hash) in self._accepted:
            return self._plain_entry(key, item)
        meta = meta or NO_META
        state = State(meta.state) if meta.state else item.state
        accepted = self.is_accepted(key, item.spec_hash)
        standard = item if accepted else self.accepted_item(key)
        accepted_command = standard.command if standard else None
        has_command = bool(item.command or accepted_command)
        earned = self._earned(item, accepted, meta) if state is State.PASSING else Proof.NONE
        regressed = meta.regressed is not None and not self._is_undone(meta, earned, has_command)
        flipped = bool(meta.flip) and not self._proof_on_this_code(item)
        # What it passed under has since been taken away, which leaves it no better than a flip by hand.
        flipped |= meta.provisional and earned is Proof.CLAIMED
        return Entry(
            item,
            key,
            state,
            Proof.REGRESSED if regressed else earned,
            since=meta.since,
            note=meta.note or (item.blocker if state is State.BLOCKED else ""),
            screenshots=tuple(meta.screenshots),
            last_run=self.last_runs.get(key),
            activated=is_activated(state, meta),
            accepted=accepted,
            accepted_command=accepted_command,
            flipped=flipped,
            reopened=meta.reopened,
            needs_eye=meta.needs_eye[1] if meta.needs_eye[:1] == [item.spec_hash] else "",
            holds_gate=flipped and meta.flipped_in_flight and has_command,
            blame=Blame(**meta.blame) if meta.blame else None,
            never_worked=regressed and meta.never_worked,
            unconfirmed=earned is Proof.STALE and not regressed and self._recheck_gave_no_pass(key, item),
        )

    def _plain_entry(self, key: str, item: Item) -> Entry:
        """The short way to the same answer for most items: those accepted, and with no metadata."""
        state, run = item.state, self.last_runs.get(key)
        proof, note, activated = Proof.NONE, "", state in ACTIVATED_STATES
        if activated and state is State.PASSING:
            proof = self._earned(item, True, NO_META)
        elif activated and state is State.BLOCKED:
            note = item.blocker
        entry = Entry(item, key, state, proof, None, note, (), run, activated, True, item.command)
        if proof is Proof.STALE and self._recheck_gave_no_pass(key, item):
            return replace(entry, unconfirmed=True)
        return entry

    def _recheck_gave_no_pass(self, key: str, item: Item) -> bool:
        run = self.last_runs.get(key)
        if run and run.verdict in _UNFINISHED:
            runs = self.reading.project.runs(self.reading.db).of(key)
            run = next((each for each in runs if each.verdict not in _UNFINISHED), None)
        return run is not None and run.verdict is not Verdict.PASS and run.spec_hash == item.spec_hash

    def is_proven_now(self, key: str, item: Item) -> bool:
        """Whether the item is proven on this code, leaving aside a regression that is still on record."""
        earned = self._earned(
            item, self.is_accepted(key, item.spec_hash), self.reading.branch_state.peek(key)
        )
        return item.state is State.PASSING and earned in _CURRENT

    def verdict_on_this_code(self, spec_hash: str) -> str | None:
        latest = self._on_this_code.get(spec_hash)
        return latest.verdict if latest else None

    def found_broken(self, item: Item) -> bool:
        """Whether a person found the item broken on this very code, whatever its command says."""
        return bool(self._walks) and self.verdict_on_this_code(item.walk_hash) == Verdict.FAIL

    def _standing_walk(self, item: Item) -> RunVerdict | None:
        """A person's last word on this wording, if it was that it works."""
        walk = self._walks.get(item.walk_hash) if self._walks else None
        return walk if walk and walk.verdict == Verdict.PASS else None

    def _proof_on_this_code(self, item: Item) -> tuple[Proof, RunVerdict] | None:
        ran = self.verdict_on_this_code(item.spec_hash)
        if ran == Verdict.PASS and not self.found_broken(item):
            return Proof.VERIFIED, self._on_this_code[item.spec_hash]
        walked = self._standing_walk(item) and self.verdict_on_this_code(item.walk_hash) == Verdict.PASS
        return (
            (Proof.ATTESTED, self._on_this_code[item.walk_hash]) if walked and ran != Verdict.FAIL else None
        )

    def _earned(self, item: Item, accepted: bool, meta: ItemMeta) -> Proof:
        """The proof of an item that the file calls passing."""
        ran = self._successes.get(item.spec_hash)
        proof, success = self._proof_on_this_code(item) or (Proof.STALE, ran or self._standing_walk(item))
        # A pass on other code, perhaps on another branch, does not back a flip made by hand.
        if success is None or (meta.flip and proof is Proof.STALE):
            return Proof.CLAIMED
        same_settings = success.settings == self._settings
        # A pass under settings that were accepted at the time is only out of date once they are replaced.
        if not (same_settings or (CONFIG_KEY, success.settings) in self._accepted):
            return Proof.CLAIMED
        if ran and ran.verdict == Verdict.FLAKY:
            return Proof.FLAKY
        if success.grounds is not NO_GROUNDS and self.objections(item, success.grounds):
            return Proof.UNREVIEWED
        return proof if accepted and (self.config_accepted or not same_settings) else Proof.UNREVIEWED

    def _is_undone(self, meta: ItemMeta, earned: Proof, has_command: bool) -> bool:
        """Whether an outside edit took the item back, and another has put it right.

        Undoing the edit before the next commit is enough. After that it takes a pass, if there is a command.
        """
        if meta.regressed != "edit" or earned is Proof.NONE:
            return False
        return earned in _CURRENT or not has_command or meta.regressed_at == self.reading.branch_state.commit


def is_activated(state: State, meta: ItemMeta) -> bool:
    if state is State.DEPRECATED:
        return meta.deprecated_from is not None and (meta.started or meta.deprecated_from in ACTIVATED_STATES)
    return meta.started or state in ACTIVATED_STATES
