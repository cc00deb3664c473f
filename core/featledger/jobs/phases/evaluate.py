"""Evaluate: which of the job's insights are worth a person's look."""

from featledger.agents import lessons
from featledger.jobs.context import JobContext
from featledger.jobs.turns.answers import read_proposals
from featledger.jobs.turns.consultation import BadAnswer, consult
from featledger.model.jobs import Job, Phase
from featledger.model.snapshot import Snapshot
from featledger.model.text import plural, shorten

MOST_LESSONS = 10
_MOST_INSIGHTS = 100
_MOST_LINES = 200


def step(context: JobContext, snapshot: Snapshot) -> None:
    insights = lessons.insights_of(context.project)
    recorded = [each for each in insights if each.state == "recorded"][:_MOST_INSIGHTS]
    if not recorded and not context.job.tries():
        return
    settled = [each for each in insights if each.state in ("proposed", "rejected")][-_MOST_INSIGHTS:]
    noted = [
        *(f"- {each.text}" + f" (while on {each.id})" * bool(each.id) for each in recorded),
        *(f"- Already {each.state}, so leave it out: {each.text}" for each in settled),
    ]
    texts = consult(context, Phase.EVALUATE, _read, record=_record(context.job), insights="\n".join(noted))
    if texts is None:
        context.say(
            "job", "The evaluator gave no usable answer. The proposed lessons are kept as they were recorded."
        )
        return
    proposed = lessons.propose(context.project, context.job.number, texts, recorded)
    context.conclude(f"proposed {plural(len(proposed), 'lesson')}")
    for insight in proposed:
        context.say("job", f"Proposed lesson {insight.number}: {insight.text}")


def _read(message: str) -> list[str]:
    texts = read_proposals(message)
    if texts is None:
        raise BadAnswer("It held no whole JSON object with a list of lessons.")
    if len(texts) > MOST_LESSONS or any(len(text) > lessons.LONGEST for text in texts):
        raise BadAnswer(f"Give at most {MOST_LESSONS} lessons, each of at most {lessons.LONGEST} characters.")
    return texts


def _record(job: Job) -> str:
    items = [f"- {work.id} {shorten(work.title, 100)}: {work.result or 'unfinished'}" for work in job.work]
    turns = [
        f"- {turn.phase} turn on {turn.id or 'no item'}: {turn.outcome or turn.ending}"
        for turn in job.turns
        if turn.phase is not Phase.EVALUATE
    ]
    return "\n".join([*items[-_MOST_LINES:], *turns[-_MOST_LINES:]])
