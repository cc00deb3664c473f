"""Tries, time and cost: for each item of the newest job, and for each job."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from featledger.model.jobs import Ending, Job, JobState, Phase, Turn, Work
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import money, plural, spaced
from featledger.views.jobs import (
    chosen_work,
    count_turns,
    is_elsewhere,
    label_job,
    label_work,
    phase_name,
    spent,
    target,
    vcr,
    waiting_commits,
)
from featledger.views.labels import brief_vcr, clock, when
from featledger_tui.jobs.view import View, fact, padded, table_line
from featledger_tui.styles import BLANK, DIM, WARN, hint, labelled, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_NO_ITEM = Work("", "", "Turns about no item", "–")
_JOB_COLUMNS = ("phases", "proven", "passed", "turns", "time", "cost")
_BRIEFLY = {Phase.REVIEW: "Rev", Phase.EVALUATE: "Eval"}


class Effort(NamedTuple):
    work: Work
    turns: tuple[Turn, ...]
    tries: int
    here: bool  # whether the item is on the ledger that is open


def _cost(turns: Sequence[Turn]) -> str:
    known = [turn.cost for turn in turns if turn.cost is not None]
    return money(sum(known) if known else None)


class ItemsView(View[Effort]):
    name = "Items"
    _id_width = 0

    def rows(self, snapshot: Snapshot) -> list[Effort]:
        if (job := snapshot.job) is None:
            return []
        here = not is_elsewhere(job, snapshot)
        rows = [Effort(work, job.turns_on(work.key), job.tries(work.key), here) for work in job.work[::-1]]
        if others := tuple(turn for turn in job.turns if turn.key is None):
            rows.append(Effort(_NO_ITEM, others, 0, False))
        self._id_width = min(16, max([2, *(line(work.id).cell_length for work in job.work)])) + 2
        return rows

    def key_of(self, row: Effort) -> Hashable:
        return row.work.key

    def when_empty(self) -> Content:
        return Content("No job has taken an item yet. Each item's turns, time and cost show here.")

    def header(self, width: int) -> Content:
        return self._line(line("result"), "id", "item", ("turns", "agent time", "cost"), width)

    def draw(self, row: Effort, width: int) -> Content:
        seconds = spent(sum(turn.seconds for turn in row.turns)) if row.turns else "–"
        result = BLANK if row.work is _NO_ITEM else labelled(label_work(row.work))
        figures = (str(row.tries or "–"), seconds, _cost(row.turns))
        return self._line(result, row.work.id, row.work.title, figures, width)

    def _line(self, result: Content, id: str, title: str, figures: Sequence[str], width: int) -> Content:
        lead = padded(result, 12) + padded(line(id, "bold"), self._id_width)
        return table_line(lead, line(title), zip(figures, (5, 12, 7), strict=True), width)

    def entry(self, row: Effort, snapshot: Snapshot) -> Entry | None:
        return next((each for each in snapshot.entries if row.here and each.key == row.work.key), None)

    def describe(self, row: Effort, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        return row.work.id or "No item", self._explain(row, snapshot)

    def _explain(self, row: Effort, snapshot: Snapshot) -> Iterator[Paragraph]:
        yield line(row.work.title, "bold")
        if row.work.commit:
            yield fact("Commit", row.work.commit[:7])
        if row.work.held:
            yield fact("Review", row.work.held)
        if row.work.aside:
            yield fact("Set aside", row.work.aside)
        for turn in row.turns:
            figures = [spent(turn.seconds)]
            figures += [money(turn.cost)] * (turn.cost is not None)
            figures += [f"{turn.tokens:,} tokens"] if turn.tokens else []
            ending = (
                BLANK if turn.ending is Ending.EXITED else Content.styled(f"{spaced(turn.ending)}: ", WARN)
            )
            outcome = line(turn.outcome) + "  " if turn.outcome else BLANK
            lead = line(when(turn.started), DIM) + " " + padded(line(phase_name(turn.phase)), 12)
            yield Hanging(lead, ending + outcome + line(", ".join(figures), DIM))
        if self.entry(row, snapshot):
            yield hint("open", "go to the item")


class JobsView(View[Job]):
    name = "Jobs"
    _sizes: Sequence[int] = ()

    def rows(self, snapshot: Snapshot) -> Sequence[Job]:
        columns = zip(_JOB_COLUMNS, *map(_figures, snapshot.jobs), strict=True)
        self._sizes = [max(map(len, column)) + 1 for column in columns]
        return snapshot.jobs

    def key_of(self, row: Job) -> Hashable:
        return row.number

    def when_empty(self) -> Content:
        return Content("No job has run here. Jobs show side by side, to compare their set-ups.")

    def header(self, width: int) -> Content:
        return self._line(line("job"), "agent", _JOB_COLUMNS, width)

    def draw(self, row: Job, width: int) -> Content:
        name = labelled(label_job(row), bold=True)[:2] + line(str(row.number), "bold")
        return self._line(name, row.setup.agent, _figures(row), width)

    def _line(self, name: Content, agent: str, figures: Sequence[str], width: int) -> Content:
        return table_line(padded(name, 6), line(agent), zip(figures, self._sizes, strict=False), width)

    def describe(self, row: Job, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        return f"Job {row.number}", _about(row, snapshot)


def _figures(job: Job) -> tuple[str, ...]:
    return (
        "+".join(_BRIEFLY.get(phase, phase_name(phase)) for phase in job.setup.phases) or "–",
        brief_vcr(vcr(job)),
        f"{job.passed}/{len(job.work)}",
        str(job.tries()),
        spent(job.time_at_work),
        money(job.cost),
    )


def _about(job: Job, snapshot: Snapshot) -> Iterator[Paragraph]:
    setup, passed = job.setup, job.passed
    until = f" until {when(job.until)}" if job.state is JobState.PARKED and job.until else ""
    yield Content.assemble(labelled(label_job(job), bold=True), until, "  ", line(job.reason))
    if setup.description:
        yield prose(setup.description, "bold")
    if passed:
        cost = f", {money(job.cost / passed)}" if job.cost is not None else ""
        each = f"{job.tries() / passed:.1f} turns, {spent(job.time_at_work / passed)}{cost}"
        yield fact("Per pass", each)
    limits = [
        f"{count_turns(setup.tries)} an item",
        f"{plural(setup.max_iterations, 'turn')} in all" if setup.max_iterations else "",
        f"{setup.max_minutes:g} min" if setup.max_minutes else "",
        f"${setup.max_cost:g}" if setup.max_cost else "",
    ]
    facts = {
        "Agent": setup.agent,
        "Workers": str(setup.workers) if setup.workers > 1 else "",
        "Only": chosen_work(job),
        "Planner": setup.planner,
        "Reviewer": setup.reviewer,
        "Evaluator": setup.evaluator,
        "Phases": ", ".join(map(phase_name, setup.phases)),
        "Limits": ", ".join(filter(None, limits)),
        "Started": clock(job.started),
        "Branch": target(job) if job.branch else "",
        "Waiting": waiting_commits(job),
        "Worktree": job.root if is_elsewhere(job, snapshot) else "",
        "PR": job.pull_request,
    }
    yield from (fact(name, text) for name, text in facts.items() if text)
