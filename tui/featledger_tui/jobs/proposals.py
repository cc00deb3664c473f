"""What a job proposes, and a person settles: the plan's items, and lessons."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from textual.content import Content

from featledger.model.errors import FeatledgerError
from featledger.model.findings import Finding, FindingKind
from featledger.model.jobs import Insight, Job, Phase
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import plural
from featledger.views.jobs import is_elsewhere, phase_name
from featledger.views.labels import roughly_ago
from featledger_tui.jobs.view import View
from featledger_tui.panes.diff_text import describe_changes
from featledger_tui.styles import BAD, BLANK, BUSY, DIM, KEY, WARN, hint, hints, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph

if TYPE_CHECKING:
    from featledger.project import Project

_DIFF = {"+": f"bold {BUSY} on $primary 15%", "-": f"{BAD} on $error 15%"}


def _proposed(snapshot: Snapshot) -> list[Finding]:
    job = snapshot.job
    if job is None or job.phase is not Phase.PLAN or is_elsewhere(job, snapshot):
        return []
    return [review for review in snapshot.reviews if review.kind is FindingKind.ADDED]


class PlanView(View[Job | Finding]):
    name = "Plan"

    def __init__(self) -> None:
        self._titles: dict[str | None, str] = {}

    def rows(self, snapshot: Snapshot) -> list[Job | Finding]:
        self._titles = {entry.key: entry.item.title for entry in snapshot.entries}
        planned = [snapshot.job] if snapshot.job and snapshot.job.plan else []
        return [*planned, *_proposed(snapshot)]

    def waiting(self, snapshot: Snapshot) -> int:
        return len(_proposed(snapshot))

    def key_of(self, row: Job | Finding) -> Hashable:
        return row.number if isinstance(row, Job) else row.key

    def when_empty(self) -> Content:
        return Content(
            "No plan. With the Plan phase on, a job's description becomes a plan and proposed items."
        )

    def draw(self, row: Job | Finding, width: int) -> Content:
        if isinstance(row, Job):
            return Content.assemble(("The plan  ", "bold"), line(row.setup.description[: 4 * width], DIM))
        name = line(row.id or "", "bold")
        return Content.assemble(("+ ", WARN), name, "  ", line(self._titles.get(row.key, "")))

    def entry(self, row: Job | Finding, snapshot: Snapshot) -> Entry | None:
        if isinstance(row, Job):
            return None
        return next((entry for entry in snapshot.entries if entry.key == row.key), None)

    def describe(self, row: Job | Finding, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        if isinstance(row, Job):
            return f"Job {row.number}: plan", _plan(row, snapshot)
        keys = hints(hint("accept", "accept"), hint("restore", "drop"), hint("open", "see it in Findings"))
        return f"{row.id}: proposed", [*describe_changes(row.changes), keys]


def _plan(job: Job, snapshot: Snapshot) -> Iterator[Paragraph]:
    if waiting := _proposed(snapshot):
        count = line(f"{plural(len(waiting), 'proposed item')} to settle", WARN)
        yield hints(count, hint("findings", "Findings"), hint("open", "read on"))
    elif job.phase is Phase.PLAN and not job.state.has_ended and is_elsewhere(job, snapshot):
        yield line("Its items are on the worktree's ledger. Settle them there:", WARN)
        yield line(f"featledger {job.root}", KEY)
    for text in job.plan.splitlines():
        yield prose(text, "bold" if text.startswith("#") else "")


class LessonsView(View[Insight]):
    name = "Lessons"

    def __init__(self, project: "Project") -> None:
        self._project = project

    def rows(self, snapshot: Snapshot) -> Sequence[Insight]:
        return snapshot.insights

    def waiting(self, snapshot: Snapshot) -> int:
        return len(snapshot.insights)

    def key_of(self, row: Insight) -> Hashable:
        return row.number

    def when_empty(self) -> Content:
        return Content("No lesson waits for you. The Evaluate phase proposes them at the end of a job.")

    def draw(self, row: Insight, width: int) -> Content:
        return Content.assemble(("+ ", WARN), line(row.text))

    def describe(self, row: Insight, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        return f"Lesson {row.number}", self._diff(row)

    def _diff(self, row: Insight) -> Iterator[Paragraph]:
        from featledger.agents.lessons import lesson_diff

        try:
            lines = lesson_diff(self._project, row).splitlines()
        except (FeatledgerError, OSError) as error:
            yield line(str(error), BAD)
            return
        yield line(lines[0].removeprefix("--- "), "bold") if lines else line("The file has it already.", DIM)
        for text in lines[3:]:
            style = _DIFF.get(text[0], DIM)
            yield Hanging(Content.styled(text[0], style), prose(text[1:], style))
        yield BLANK
        yield hints(
            hint("accept_lesson", "accept: every later brief has it"), hint("reject_lesson", "reject")
        )
        origin = (f"job {row.job}" if row.job else "", phase_name(row.phase) if row.phase else "", row.id)
        yield line(f"From {', '.join(filter(None, (*origin, roughly_ago(row.time))))}.", DIM)
