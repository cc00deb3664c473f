"""Plan: the job's description becomes a plan, and items that wait for a person."""

from featledger.gate.plans import add_planned
from featledger.jobs.context import Halt, JobContext
from featledger.jobs.progress import Planning
from featledger.jobs.proposal import ledger_so_far, sort_out
from featledger.jobs.turns.answers import UNREADABLE_PLAN, Plan, read_plan
from featledger.jobs.turns.consultation import BadAnswer, consult
from featledger.model.items import State
from featledger.model.jobs import Phase
from featledger.model.snapshot import Entry, Snapshot, list_ids
from featledger.model.text import plural
from featledger.model.wording import Wording
from featledger.snapshot.build import take_snapshot
from featledger.trackers.entries import planned_note

MOST_ITEMS = 50
_ITEM_LENGTH = 4000
_PLAN_LENGTH = 6000


def step(context: JobContext, snapshot: Snapshot) -> Phase:
    planning = context.progress.planning or Planning(known=_keys(snapshot, take_snapshot(context.desk)))
    context.progress.planning = planning
    if planning.proposed is None:
        answer = consult(context, Phase.PLAN, _read, items=ledger_so_far(snapshot.entries))
        if answer is None:
            raise Halt(f"The planner gave no usable plan in {plural(context.job.setup.tries, 'turn')}.")
        planning.proposed = [item.as_texts() for item in answer.items]
        context.conclude(f"proposed {plural(len(answer.items), 'item')}")
        context.save(plan=answer.text[:_PLAN_LENGTH])
        context.say("job", f"Plan: {context.job.plan or 'the items alone'}")
    if len(planning.ids) < len(planning.proposed):
        planning.ids = _add(context, [Wording().with_texts(texts) for texts in planning.proposed])
        context.save()
    if waiting := _waiting(take_snapshot(context.desk), planning):
        where = f" in {context.job.root}" * bool(context.job.setup.worktree)
        reason = f"Its plan waits for you{where}: accept or restore {list_ids(waiting)}."
        context.park_until(reason, lambda: not _waiting(take_snapshot(context.desk), planning))
    return Phase.SMOKE


def _keys(*snapshots: Snapshot) -> list[str]:
    return list(dict.fromkeys(entry.key for snapshot in snapshots for entry in snapshot.entries))


def _read(message: str) -> Plan:
    answer = read_plan(message)
    if answer is None:
        raise BadAnswer(UNREADABLE_PLAN)
    for place, item in enumerate(answer.items, 1):
        if sum(map(len, item.as_texts().values())) > _ITEM_LENGTH:
            raise BadAnswer(f"Item {place} had over {_ITEM_LENGTH} characters.")
    return answer


def _add(context: JobContext, wordings: list[Wording]) -> list[str | None]:
    """Adds the planned items that are not there already, as after a kill. Gives the id of each new one."""
    items, remarks = sort_out(wordings, take_snapshot(context.desk).entries, MOST_ITEMS)
    note = planned_note(context.job.setup.description)
    added, unheld = add_planned(context.desk, items, confirmed=False, note=note)
    for entry in added.values():
        context.say("job", f"Proposed {entry.id}: {entry.item.title}")
    for remark in (*remarks, *unheld):
        context.say("job", remark.line)
    return [added[place].item.own_id if place in added else None for place in range(1, len(wordings) + 1)]


def _waiting(snapshot: Snapshot, planning: Planning) -> list[Entry]:
    """The new items that wait for a person, with those that the planner added by itself."""
    known = set(planning.known)
    return [
        entry
        for entry in snapshot.entries
        if not entry.accepted and entry.key not in known and entry.state is not State.DEPRECATED
    ]
