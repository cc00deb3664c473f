"""Why a job that has finished left some items unbuilt."""

from featledger.jobs.context import JobContext
from featledger.jobs.leasing import chosen_entries, left_to_others
from featledger.model import rules
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.items import State
from featledger.model.snapshot import Entry, Snapshot, list_ids
from featledger.snapshot.build import take_snapshot

_DONE = (State.PASSING, State.DEPRECATED)


def what_is_left(context: JobContext) -> str:
    snapshot, setup = context.snapshot(), context.job.setup
    left = [entry for entry in chosen_entries(context, snapshot) if entry.state not in _DONE]
    unseen = [] if setup.in_place else _unaccepted_at_home(context, snapshot)
    built = [entry for entry in left if entry.awaits_walk]
    blocked = [entry for entry in left if entry.state is State.BLOCKED and not entry.is_aside_for_review]
    unaccepted = [entry for entry in left if not entry.accepted and entry.state is not State.BLOCKED] + unseen
    shunned = [entry for entry in left if entry.key in context.shunned]
    is_chosen = bool(setup.ids or setup.categories)
    nothing = "Nothing is left of what it was to build." if is_chosen else "Nothing is left to build."
    said = [
        nothing if built == left and not unseen else "Nothing else can start.",
        *([f"Waiting to be attested: {list_ids(built)}."] if built else []),
        *([f"Blocked: {list_ids(blocked)}."] if blocked else []),
        *([f"Not yet accepted: {list_ids(unaccepted)}."] if unaccepted else []),
        *([f"Its workers kept dying on {list_ids(shunned)}."] if shunned else []),
        *(f"Left to job {job}: {list_ids(its)}." for job, its in left_to_others(context, snapshot).items()),
    ]
    if left and not snapshot.gate.open:
        said.append(f"The gate is closed: {snapshot.gate.reason}.")
    elif is_chosen:
        refusals = (rules.refusal("start", entry, snapshot) for entry in left if entry.item.dependencies)
        said += [refusal.message for refusal in refusals if refusal][:3]
    return " ".join(said)


def _unaccepted_at_home(context: JobContext, snapshot: Snapshot) -> list[Entry]:
    """The new items in the person's tree that have not reached the job."""
    known = {entry.key for entry in snapshot.entries}
    try:
        entries = chosen_entries(context, take_snapshot(context.home))
    except (LedgerError, ConfigError):  # a person is in the middle of an edit
        return []
    return [each for each in entries if not (each.accepted or each.key in known or each.state in _DONE)]
