"""Looking back: what happened while the workbench was closed, and single commits."""

from typing import TYPE_CHECKING

from textual.content import Content

from featledger.model.findings import Severity
from featledger.model.snapshot import Snapshot
from featledger.views.labels import roughly_ago
from featledger_tui.styles import DIM, STYLES, hint, line
from featledger_tui.widgets.bar import fitting, spread

if TYPE_CHECKING:
    from featledger_tui.screen import MainScreen


class Recalling:
    def __init__(self, screen: "MainScreen") -> None:
        self._screen, self._deck = screen, screen.deck
        self.caught_up = False  # the first timeline has come
        self._news: list[Content] = []  # wordings, the longest first
        self._quiet_since: float | None = None

    def show(self, snapshot: Snapshot) -> None:
        timeline = snapshot.timeline
        if timeline and self._quiet_since is not None and timeline.since(self._quiet_since):
            self.dismiss()  # "Nothing changed" is true no longer
        if self.caught_up or timeline is None:
            return
        self.caught_up = True
        if timeline.looked is not None and not timeline.problem:
            summary, when = timeline.summary(timeline.looked), roughly_ago(timeline.looked)
            style = "" if summary.severity is Severity.HINT else STYLES[summary.severity]
            leads = (f"Since you last looked, {when}: ", "Since you last looked: ", "New: ")
            self._news = [Content.assemble((lead, DIM), line(summary.sentence, style)) for lead in leads]
            self._quiet_since = None if summary.counts else timeline.looked

    def dismiss(self) -> None:
        self._news, self._quiet_since = [], None

    def news(self, width: int) -> list[Content]:
        if self._deck.tab is self._deck.timeline:
            self.dismiss()
        key = hint("timeline", "Timeline")
        return [spread(fitting(self._news, width - key.cell_length - 2), key, width)] if self._news else []

    async def do_diff(self) -> None:
        from featledger_tui.dialogs.commit import CommitDiff
        from featledger_tui.panes.timeline_rows import worst_first

        snapshot, repository = self._screen.snapshot, self._screen.session.project.repository
        if snapshot and repository and (commit := self._deck.tab.commit(snapshot)):
            timeline = snapshot.timeline
            revision = timeline.revision(commit) if timeline else None
            events = worst_first(
                each for each in (timeline.events if timeline else ()) if each.commit == commit
            )
            await self._screen.app.push_screen(CommitDiff(repository, commit, revision, events))

    async def do_past(self) -> None:
        from featledger_tui.dialogs.commit import PastList

        snapshot, repository = self._screen.snapshot, self._screen.session.project.repository
        timeline = snapshot.timeline if snapshot else None
        if (
            snapshot
            and timeline
            and repository
            and (revision := timeline.revision(self._deck.tab.commit(snapshot)))
        ):
            await self._screen.app.push_screen(PastList(repository, revision))
