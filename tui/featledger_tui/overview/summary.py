"""The pane under the list: what the selected row has no room for."""

from collections.abc import Iterator

from textual.content import Content

from featledger.harness.overview.glance import Glance
from featledger_tui.jobs.feed import feed_line
from featledger_tui.jobs.merge import merged
from featledger_tui.jobs.strip import worktree_line
from featledger_tui.jobs.words import is_elsewhere
from featledger_tui.looks import BAD, BLANK, DIM, line
from featledger_tui.marks import MARKS
from featledger_tui.overview.rows import doing
from featledger_tui.panes.headline import Headline
from featledger_tui.widgets.text_pane import Hanging, Paragraph, TextPane

_ACTS = 30


class Summary(TextPane, can_focus=False):
    def __init__(self) -> None:
        super().__init__("summary")
        self._glance: Glance | None = None
        self._headline: Headline | None = None

    def show(self, glance: Glance, headline: Headline | None) -> None:
        if glance is not self._glance:
            self._glance, self._headline = glance, headline
            name, folder = glance.site.name, str(glance.site.folder)
            self.label(line(name), None if folder == name else line(folder))
            self.rewrap()

    def paragraphs(self) -> Iterator[Paragraph]:
        if (glance := self._glance) is None:
            return
        if glance.problem:
            yield line(glance.problem)
        if self._headline:
            yield from self._headline.lines(self.columns, with_keys=False)[1:]
        job, snapshot = glance.job, glance.snapshot
        if job and not any(alarm.kind == "job_waits" for alarm in glance.alarms):
            yield Hanging(Content.styled(f"job {job.number} ", DIM), doing(glance))
        if job and snapshot and is_elsewhere(job, snapshot):
            yield worktree_line(job, self.columns)
        for alarm in glance.alarms:
            yield Hanging(Content.styled(f"{MARKS['warning']} ", f"bold {BAD}"), line(alarm.message))
        if snapshot and (acts := merged(snapshot.feed[:_ACTS], snapshot.activity[:_ACTS])):
            yield BLANK
            for act in acts[:_ACTS]:
                yield feed_line(act, self.columns).truncate(self.columns, ellipsis=True)
