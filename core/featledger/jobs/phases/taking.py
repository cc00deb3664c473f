"""Taking a leased item in hand."""

from featledger.gate import jobs
from featledger.gate.transitions import start
from featledger.jobs.context import JobContext
from featledger.jobs.progress import Order
from featledger.jobs.task import entry_of
from featledger.model import rules
from featledger.model.items import State
from featledger.model.jobs import Phase, Work
from featledger.model.snapshot import Snapshot


def take(context: JobContext, snapshot: Snapshot, order: Order) -> Phase:
    """Begins the work, and gives its first phase."""
    task, entry = context.begin("item", snapshot), entry_of(snapshot, order.key)
    task.comments, task.blocker = order.comments, order.blocker
    if entry is None or entry.state is State.DEPRECATED:
        task.blocker = "A person took it off the list."
    phase = Phase.COMMIT if task.blocker else Phase.CODE if entry and entry.item.command else Phase.TEST
    others = tuple(work for work in context.job.work if work.key != order.key)
    context.save(key=order.key, work=(*others, Work(order.key, order.id, order.title)), phase=phase)
    if entry and phase is not Phase.COMMIT:
        if rules.refusal("start", entry, snapshot):  # the gate that counts is the one in the job's own tree
            jobs.take_back(context.project, {entry.key: State.ACTIVE}, task.before.regressed)
        else:
            start(context.project, entry.key)
    context.say("job", f"Took {order.id}{order.remark}: {order.title}")
    return phase
