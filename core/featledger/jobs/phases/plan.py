"""Plan: the job's description becomes a plan, and items that wait for a person."""

from dataclasses import replace
from functools import partial

from featledger.gate.edits import add
from featledger.jobs.context import Halt, JobContext
from featledger.jobs.progress import Planning
from featledger.jobs.turns.answers import Plan, read_plan
from featledger.jobs.turns.consultation import BadAnswer, consult
from featledger.model.errors import Refused, UsageError
from featledger.model.items import State
from featledger.model.jobs import Phase
from featledger.model.rules import needs_command
from featledger.model.snapshot import Entry, Snapshot, list_ids
from featledger.model.text import plural, shorten
from featledger.model.wording import Wording
from featledger.snapshot.build import take_snapshot

MOST_ITEMS = 50
_ITEM_LENGTH = 4000
_PLAN_LENGTH = 6000
_LEDGER_LENGTH = 30_000
_PREFIXES = ("", "#", "new ")  # how a planner names an item of its own list


def step(context: JobContext, snapshot: Snapshot) -> Phase:
    planning = context.progress.planning or Planning(known=[entry.key for entry in snapshot.entries])
    context.progress.planning = planning
    if planning.proposed is None:
        answer = consult(context, Phase.PLAN, partial(_read, snapshot), items=_ledger(snapshot))
        if answer is None:
            raise Halt(f"The planner gave no usable plan in {plural(context.job.setup.tries, 'turn')}.")
        planning.proposed = [item.as_texts() for item in answer.items]
        context.conclude(f"proposed {plural(len(answer.items), 'item')}")
        context.save(plan=answer.text[:_PLAN_LENGTH])
        context.say("job", f"Plan: {context.job.plan or 'the items alone'}")
    for texts in planning.proposed[len(planning.ids) :]:
        planning.ids.append(_add(context, Wording().with_texts(texts), planning))
        context.save()
    if waiting := _waiting(context.snapshot(), planning):
        where = f" in {context.job.root}" * (context.job.root != context.job.home)
        reason = f"Its plan waits for you{where}: accept or restore {list_ids(waiting)}."
        context.park_until(reason, lambda: not _waiting(take_snapshot(context.project), planning))
    return Phase.SMOKE


def _read(snapshot: Snapshot, message: str) -> Plan:
    answer = read_plan(message)
    if answer is None:
        raise BadAnswer("It held no whole JSON object with a list of items that each have a description.")
    if len(answer.items) > MOST_ITEMS:
        raise BadAnswer(f"It had {len(answer.items)} items, and the most is {MOST_ITEMS}.")
    if needs_command(snapshot) and not all(item.command for item in answer.items):
        raise BadAnswer("In this ledger every new item needs a command.")
    older = {entry.id.casefold() for entry in snapshot.entries}
    for place, item in enumerate(answer.items, 1):
        if sum(map(len, item.as_texts().values())) > _ITEM_LENGTH:
            raise BadAnswer(f"Item {place} had over {_ITEM_LENGTH} characters.")
        later = {
            f"{prefix}{each}" for each in range(place + 1, len(answer.items) + 1) for prefix in _PREFIXES
        }
        if (later - older).intersection(map(str.casefold, item.dependencies)):
            raise BadAnswer(
                f"Item {place} needs one that comes after it. List them in the order of building."
            )
    return answer


def _ledger(snapshot: Snapshot) -> str:
    lines = (
        f"- {entry.id} ({entry.state}) {shorten(entry.item.title, 120)}"
        + (f" $ {shorten(entry.item.command, 80)}" if entry.item.command else "")
        for entry in snapshot.entries
    )
    text = "\n".join(lines)
    if len(text) > _LEDGER_LENGTH:
        return text[:_LEDGER_LENGTH].rpartition("\n")[0] + "\n`featledger list` shows the rest."
    return text


def _add(context: JobContext, wording: Wording, planning: Planning) -> str | None:
    """Adds a planned item, unless it is there already, as after a kill. Gives its id, if it has one."""
    entries = take_snapshot(context.project).entries
    for entry in entries:
        if entry.item.description.casefold() == wording.description.casefold():
            context.say("job", f"In the ledger already, as {entry.id} ({entry.state}): {entry.item.title}")
            return entry.item.own_id
    places = {f"{prefix}{place}": id for place, id in enumerate(planning.ids, 1) for prefix in _PREFIXES}
    older = {entry.id.casefold(): entry.item.own_id for entry in entries if entry.key in planning.known}
    needs = ((places | older).get(name.casefold()) for name in wording.dependencies)
    try:
        entry = add(
            context.project, replace(wording, dependencies=tuple(filter(None, needs))), confirmed=False
        )
    except (Refused, UsageError) as error:
        context.say("job", f"Left out of the plan: {shorten(wording.description, 80)}. {error.message}")
        return None
    context.say("job", f"Proposed {entry.id}: {entry.item.title}")
    return entry.item.own_id


def _waiting(snapshot: Snapshot, planning: Planning) -> list[Entry]:
    """The new items that wait for a person, with those that the planner added by itself."""
    known = set(planning.known)
    return [
        entry
        for entry in snapshot.entries
        if not entry.accepted and entry.key not in known and entry.state is not State.DEPRECATED
    ]
