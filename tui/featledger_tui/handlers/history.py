"""Handlers that look back: at a commit, at the list as it stood, and at an item's logs and pictures."""

import asyncio
from typing import TYPE_CHECKING

from featledger.model.errors import FeatledgerError
from featledger.model.text import one_line

if TYPE_CHECKING:
    from featledger_tui.workspace import Workspace


async def diff(ui: "Workspace") -> None:
    from featledger.history.story import worst_first
    from featledger_tui.dialogs.commit import CommitDiff

    timeline, repository = ui.shown.timeline, ui.project.repository
    if repository and (commit := ui.deck.tab.commit(ui.shown)):
        revision = timeline.revision(commit) if timeline else None
        events = worst_first(each for each in (timeline.events if timeline else ()) if each.commit == commit)
        await ui.app.push_screen(CommitDiff(repository, commit, revision, events))


async def past(ui: "Workspace") -> None:
    from featledger_tui.dialogs.commit import PastList

    timeline, repository = ui.shown.timeline, ui.project.repository
    if timeline and repository and (revision := timeline.revision(ui.deck.tab.commit(ui.shown))):
        await ui.app.push_screen(PastList(repository, revision))


async def logs(ui: "Workspace") -> None:
    from featledger_tui.dialogs.log import LogViewer

    await ui.app.push_screen(LogViewer(ui.project, ui.entry.key, ui.entry.id))


async def pictures(ui: "Workspace") -> None:
    from featledger.snapshot.build import runs_of
    from featledger.snapshot.evidence import galleries
    from featledger_tui.dialogs.pictures import PictureViewer

    entry = ui.entry
    try:
        found = await asyncio.to_thread(lambda: galleries(entry, runs_of(ui.project, entry.key)))
        why = f"{entry.id} has no pictures. A check can leave them in $FEATLEDGER_ARTIFACTS."
    except FeatledgerError as error:
        found, why = [], error.message
    if found:
        await ui.app.push_screen(PictureViewer(entry, found))
    else:
        ui.notify(one_line(why), severity="warning", markup=False)
