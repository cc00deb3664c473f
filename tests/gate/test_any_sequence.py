"""Whatever verbs and outside edits come, in whatever order, the gate keeps its promises."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from featledger.gate import review, transitions
from featledger.gate.transitions import block
from featledger.gate.verification import verify
from featledger.model import rules
from featledger.model.errors import NothingToRun, Refused, UnknownItem
from featledger.model.reviews import reviews_for
from featledger.snapshot.build import take_snapshot
from support import Repo, feature, sized

pytestmark = pytest.mark.sized

ids = st.sampled_from("ABC")
WORDS = ["not_started", "active", "blocked", "failing", "passing", "deprecated"]
WEAK = "test -d ."


def honest(id):
    return None if id == "C" else f"test -f built-{id}"


class Story(RuleBasedStateMachine):
    """The test keeps its own record of what passed on which code, and of what a person accepted."""

    @initialize(booleans=st.booleans())
    def begin(self, booleans):
        self.folder = tempfile.TemporaryDirectory()
        self.repo, self.booleans = Repo(Path(self.folder.name)), booleans
        self.project = self.repo.begin(*(feature(id, self.status("not_started"), honest(id)) for id in "ABC"))
        self.built, self.passes = frozenset(), set()
        self.accepted = {(id, honest(id)) for id in "ABC"}
        # Left to chance, few stories would ever hold a proof for the later steps to endanger.
        self.build_or_break("A")
        self.verify("A")

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()

    def status(self, word):
        return word == "passing" if self.booleans else word

    def active(self):
        return take_snapshot(self.project).counts["active"]

    def through_us(self, act):
        before = self.active()
        with suppress(Refused, NothingToRun, UnknownItem):
            act()
        assert self.active() <= max(before, 1)

    @rule(id=ids, verb=st.sampled_from(["start", "start", "block", "unblock", "claim", "deprecate"]))
    def move(self, id, verb):
        reason = ["Because"] if verb in ("block", "claim") else []
        self.through_us(lambda: getattr(transitions, verb)(self.project, id, *reason))

    @rule(id=ids)
    def verify(self, id):
        def act():
            command = take_snapshot(self.project).find(id).item.command
            passed = verify(self.project, id).passed
            assert passed == (command == WEAK or id in self.built)
            if passed:
                self.passes.add((id, command, self.built))

        self.through_us(act)

    @rule(verb=st.sampled_from(["accept", "restore"]))
    def review(self, verb):
        snapshot = take_snapshot(self.project)
        if verb == "accept":
            self.accepted |= {(entry.id, entry.item.command) for entry in snapshot.entries}
        self.through_us(lambda: getattr(review, verb)(self.project, reviews_for(verb, None, snapshot)))

    @rule(id=ids, word=st.sampled_from([*WORDS, "passing", "passing"]))
    def flip(self, id, word):
        self.repo.edit(id, **{"passes" if self.booleans else "status": self.status(word)})

    @rule(id=ids, command=st.sampled_from([WEAK, "manual"]), and_run_it=st.booleans())
    def swap_the_command(self, id, command, and_run_it):
        self.repo.edit(id, verification=command)
        if and_run_it:
            self.verify(id)

    @rule(id=ids)
    def remove(self, id):
        self.repo.write_ledger(*(item for item in self.repo.items() if item["id"] != id))

    @rule(id=ids)
    def build_or_break(self, id):
        self.built ^= {id}
        path = self.repo.root / f"built-{id}"
        path.touch() if id in self.built else path.unlink()

    @rule()
    def commit(self):
        self.repo.commit()

    @invariant()
    def green_is_earned_and_there_is_a_way_on(self):
        snapshot = take_snapshot(self.project)
        for entry in snapshot.entries:
            if entry.proof == "verified":
                assert (entry.id, entry.item.command, self.built) in self.passes
            if entry.proof in ("verified", "stale"):
                assert (entry.id, entry.item.command) in self.accepted
        if snapshot.next:
            assert rules.refusal("start", snapshot.next, snapshot) is None or snapshot.next.state == "passing"
        if not snapshot.gate.open:
            assert rules.refusal("block", snapshot.find(snapshot.gate.key), snapshot) is None

    @rule()
    def an_agent_alone_can_open_the_gate(self):
        for _ in "ABC":
            if key := take_snapshot(self.project).gate.key:
                block(self.project, key, "Stuck")
        assert take_snapshot(self.project).gate.open


TestStory = Story.TestCase
TestStory.settings = settings(max_examples=sized(5, 20), stateful_step_count=20)
