"""The gate's pure rules: whether it is open, what comes next, and why a verb is refused."""

from collections.abc import Sequence

from featledger.model.config import Config
from featledger.model.errors import FeatledgerError, NothingToRun, Refused
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, GateStatus, Snapshot, Vcr, in_state, list_ids, with_proof
from featledger.model.text import shorten
from featledger.model.wording import SPEC_FIELDS, Wording

_LOW_RANK = 3
_WAITING = (State.NOT_STARTED, State.FAILING)
_FINISHED = (State.PASSING, State.DEPRECATED)


def is_open_regression(entry: Entry) -> bool:
    set_down = entry.state in (State.BLOCKED, State.DEPRECATED) or entry.awaits_walk
    return entry.proof is Proof.REGRESSED and not set_down


def _open_regressions(entries: Sequence[Entry]) -> list[Entry]:
    return list(filter(is_open_regression, with_proof(entries, Proof.REGRESSED)))


def is_swept(entry: Entry) -> bool:
    """Whether `verify --all` covers this item."""
    return entry.state is State.PASSING or (
        entry.proof is Proof.REGRESSED and entry.state is not State.DEPRECATED
    )


def may_run_unattended(entry: Entry, snapshot: Snapshot) -> bool:
    """Whether auto-verify may run the item's command. Only what a person accepted may reach the shell."""
    reviewed = entry.accepted and snapshot.config_accepted
    return bool(entry.item.command) and reviewed and is_swept(entry) and not _is_detached(snapshot)


def may_run_tests_unattended(snapshot: Snapshot) -> bool:
    """Whether auto-verify may run the project's own tests, which nobody has accepted one by one."""
    allowed = bool(snapshot.auto_check and snapshot.auto_tests) and snapshot.config_accepted
    return allowed and not _is_detached(snapshot)


def _is_detached(snapshot: Snapshot) -> bool:
    # A detached HEAD is a look at the past, a rebase or a bisection, and a write would get in git's way.
    return snapshot.head.commit is not None and snapshot.head.branch is None


def offers_auto_check(snapshot: Snapshot) -> bool:
    """Whether to ask for consent: there is something to run, and the person was never asked about it."""
    if snapshot.auto_check is not False and snapshot.auto_tests is None and snapshot.has_tests:
        return True
    return snapshot.auto_check is None and any(
        entry.item.command and entry.accepted for entry in snapshot.entries
    )


def oldest_proof(snapshot: Snapshot) -> Entry | None:
    """The passing item that has gone longest unchecked. Of equals, one that no command can check."""
    passing = (entry for entry in snapshot.entries if entry.state is State.PASSING)
    return min(
        passing,
        key=lambda entry: (entry.last_run.started if entry.last_run else 0, bool(entry.item.command)),
        default=None,
    )


def needs_command(snapshot: Snapshot) -> bool:
    """Whether the ledger uses commands: most of its items have one, so a new item must too."""
    live = [entry for entry in snapshot.entries if entry.state is not State.DEPRECATED]
    return 2 * sum(bool(entry.item.command) for entry in live) > len(live)


def edit_warning(entry: Entry, wanted: Wording) -> str | None:
    """What the edit would cost, for a person to see before it is saved."""
    changed = [name for name in Wording.of(entry.item).differences(wanted) if name in SPEC_FIELDS]
    if not changed or entry.proof not in (Proof.VERIFIED, Proof.ATTESTED, Proof.STALE):
        return None
    return f"Changing the {' and '.join(changed)} of {entry.id} voids its proof, until it is verified again."


def gate_status(entries: Sequence[Entry], vcr: Vcr, config: Config) -> GateStatus:
    if active := in_state(entries, State.ACTIVE):
        return _held(
            active, "is active", "are active", _finish(active[0]) + " {0}, or block {0} with a reason."
        )
    if regressed := _open_regressions(entries):
        advice = "Mend {0} and " + _finish(regressed[0]).lower() + " {0}, or block {0} with a reason."
        if broken := [entry for entry in regressed if not entry.never_worked]:
            return _held(broken, "has regressed", "have regressed", advice)
        return _held(regressed, "was never seen to work", "were never seen to work", advice)
    if flipped := [entry for entry in entries if entry.holds_gate]:
        unchecked = "marked passing without a check"
        return _held(
            flipped, f"was {unchecked}", f"were {unchecked}", "Verify {0}, or block {0} with a reason."
        )
    if config.gate == "strict" and vcr.proven + _count_built(entries) < vcr.activated:
        return GateStatus(False, f"the gate is strict, with {vcr}", "Prove or deprecate what was started.")
    return GateStatus(True)


def _count_built(entries: Sequence[Entry]) -> int:
    return sum(entry.activated for entry in entries if entry.awaits_walk)


def _held(holders: Sequence[Entry], one: str, several: str, advice: str) -> GateStatus:
    """A closed gate. In the advice, {0} stands for "it" or "them"."""
    verb, pronoun = (one, "it") if len(holders) == 1 else (several, "them")
    return GateStatus(False, f"{list_ids(holders)} {verb}", advice.format(pronoun), holders[0].key)


def _finish(entry: Entry) -> str:
    return "Verify" if entry.item.command or entry.accepted_command else "Claim"


def next_entry(entries: Sequence[Entry], gate: GateStatus) -> Entry | None:
    """The active item, else a regression, else the most urgent item that `start` would allow."""
    unmet = _unmet_ids(entries) if any(entry.item.dependencies for entry in entries) else set()
    candidates = (
        in_state(entries, State.ACTIVE)
        or [entry for entry in _open_regressions(entries) if not entry.holder]
        or [
            entry
            for entry in entries
            if entry.state not in _FINISHED
            and _is_waiting(entry)
            and _admits(gate, entry)
            and unmet.isdisjoint(entry.item.dependencies)
        ]
    )
    best = min(candidates, key=lambda entry: entry.item.rank, default=None)
    if best and best.item.rank >= _LOW_RANK and best.item.priority[:1].isalpha():
        # "P3" or "low" is no reason to overtake an earlier item that has no priority.
        return next(entry for entry in candidates if entry is best or not entry.item.priority)
    return best


def _is_waiting(entry: Entry) -> bool:
    if entry.awaits_walk or entry.holder:
        return False
    # An unfamiliar word such as "deferred" may mean "not now", so only a missing status counts.
    return entry.state in _WAITING or (not entry.item.status_word and entry.state is State.UNKNOWN)


def _admits(gate: GateStatus, entry: Entry) -> bool:
    # A strict gate, which no one item holds, must still let started work be finished.
    return gate.open or (gate.key is None and entry.activated)


def _unmet_ids(entries: Sequence[Entry]) -> set[str]:
    # A deprecated or missing dependency can never pass, and would hold its dependants for ever.
    return {entry.item.id for entry in entries if entry.state not in _FINISHED and not entry.awaits_walk}


def refusal(verb: str, entry: Entry, snapshot: Snapshot) -> FeatledgerError | None:
    """Why the gate would refuse `verb` on this entry now, or None. Front ends ask before they prompt."""
    if entry.state is State.DEPRECATED:
        return Refused(f"{entry.id} is deprecated. It is kept only so that nobody rebuilds it.")
    if verb == "verify" and entry.item.unsure:
        return NothingToRun(
            f'Nothing was run: "{shorten(entry.item.unsure, 60)}" could be a command or prose. '
            f"If it is a command, a person confirms it with `featledger accept {entry.id}`."
        )
    if verb == "verify" and entry.item.command is None:
        return NothingToRun(f"{entry.id} has no command, and its steps are never run. Bind a command to it.")
    reason = _REASONS[verb](entry, snapshot) if verb in _REASONS else None
    return Refused(reason) if reason else None


def _against_start(entry: Entry, snapshot: Snapshot) -> str | None:
    if entry.state is State.ACTIVE:
        return None
    if entry.state is State.PASSING and entry.proof is not Proof.REGRESSED:
        return f"{entry.id} is already passing. Verify it if you doubt that."
    if entry.holder and entry.holder.blocked:
        return f"Cannot start {entry.id}: job {entry.holder.job} has blocked it, on the job's branch."
    if entry.holder and entry.holder.landed:
        return f"Cannot start {entry.id}: job {entry.holder.job} has built it, on the job's branch."
    if entry.holder:
        return f"Cannot start {entry.id}: {entry.holder} has it in hand. Take another, or stop that job."
    busy = snapshot.counts[State.ACTIVE] > 0
    if entry.proof is Proof.REGRESSED and not busy:
        return None
    if not _admits(snapshot.gate, entry):
        return f"Cannot start {entry.id}: {snapshot.gate.reason}. {snapshot.gate.advice}"
    unmet = _unmet_ids(snapshot.entries)
    if waiting := [name for name in entry.item.dependencies if name in unmet]:
        return f"Cannot start {entry.id}: it depends on {', '.join(waiting)}, which must pass first."
    return None


def _against_block(entry: Entry, snapshot: Snapshot) -> str | None:
    is_unearned = entry.holds_gate or entry.objections
    if entry.state is State.PASSING and entry.proof is not Proof.REGRESSED and not is_unearned:
        return f"{entry.id} is passing, so there is nothing to block. Verify it if you doubt that."
    return None


def _against_unblock(entry: Entry, snapshot: Snapshot) -> str | None:
    return None if entry.state is State.BLOCKED else f"{entry.id} is not blocked."


def _against_reopen(entry: Entry, snapshot: Snapshot) -> str | None:
    if entry.state in (State.PASSING, State.FAILING) or entry.proof is Proof.REGRESSED:
        return None
    return f"{entry.id} is not passing, so there is no claim to reopen."


def _against_claim(entry: Entry, snapshot: Snapshot) -> str | None:
    if entry.item.command:
        return f"{entry.id} has a command, so a claim is not enough. Verify it."
    if entry.accepted_command:
        return f"{entry.id} had a command, and no person has accepted its removal. Restore it, or block it."
    return None


def _against_superseding(entry: Entry, snapshot: Snapshot) -> str | None:
    # Its successors start from its wording and count as accepted, which would pass the edit unseen.
    return None if entry.accepted else f"{entry.id} has an outside edit. Accept or restore that first."


_REASONS = {
    "split": _against_superseding,
    "merge": _against_superseding,
    "start": _against_start,
    "block": _against_block,
    "unblock": _against_unblock,
    "reopen": _against_reopen,
    "claim": _against_claim,
}


def lacks_proof(entry: Entry) -> bool:
    """Whether `prove` takes it up without being told to."""
    return entry.proof is Proof.CLAIMED


def is_unbound(entry: Entry) -> bool:
    return not entry.item.command and entry.state is not State.DEPRECATED
