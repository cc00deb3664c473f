"""Where there is no ledger: the two ways to start one. The workbench opens once this app has ended."""

import asyncio
from collections.abc import Iterator
from typing import ClassVar

from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from featledger.gate.edits import create_ledger
from featledger.model.errors import FeatledgerError
from featledger.model.snapshot import Entry
from featledger.project import Project
from featledger.snapshot.build import blank_snapshot
from featledger_tui import dialog_keys
from featledger_tui.app import Themed
from featledger_tui.dialogs.sheet import bindings
from featledger_tui.keymap import OwnsQuit
from featledger_tui.links import pressing
from featledger_tui.session import Session
from featledger_tui.styles import BAD, DIM, KEY, key_hints, line
from featledger_tui.widgets.bar import Bar


class Offer(OwnsQuit, Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = bindings(dialog_keys.WELCOME)

    def __init__(self, session: Session, looked: str) -> None:
        super().__init__()
        self._session, self._looked = session, looked
        self._problem = Static(classes="question")
        self._problem.display = False

    def compose(self) -> Iterator[Widget]:
        project = self._session.project
        box = Vertical(
            Static(line(f"{project.root.name} has no ledger yet.", "bold")),
            _way(
                "I",
                "extract",
                "Extract candidates from the code",
                "Its routes, pages and tests, to keep or drop. Nothing is run.",
            ),
            _way(
                "+",
                "empty",
                "Start an empty ledger, for a new project",
                f"Creates {project.ledger.name} in {project.ledger.parent.name}/.",
            ),
            Static(line("Once items are marked as passing, p proves them."), classes="question"),
            Static(line(self._looked, DIM), classes="question"),
            self._problem,
            classes="dialog",
        )
        box.border_title, box.border_subtitle = (
            line("featledger"),
            key_hints(("q", "leave, with nothing written")),
        )
        yield box

    def on_mount(self) -> None:
        for way in self.query(Bar):
            way.redraw()

    async def action_extract(self) -> None:
        from featledger_tui.extraction.screen import Curation

        def answered(added: list[Entry] | None) -> None:
            if added:
                self.app.exit(added)

        try:
            snapshot = await asyncio.to_thread(blank_snapshot, self._session.project)
        except FeatledgerError as error:
            self._say(error)
        else:
            await self.app.push_screen(Curation(self._session, snapshot), answered)

    def action_empty(self) -> None:
        try:
            create_ledger(self._session.project.ledger.parent)
        except FeatledgerError as error:
            self._say(error)
        else:
            self.app.exit([])

    def action_leave(self) -> None:
        self.app.exit()

    def _say(self, error: FeatledgerError) -> None:
        self._problem.update(line(error.message, f"bold {BAD}"))
        self._problem.display = True


def _way(key: str, action: str, name: str, detail: str) -> Bar:
    lines = [Content.assemble((key, KEY), "  ", (name, "bold")), line(detail, DIM).pad_left(3)]
    return Bar(action, lambda _: [pressing(text, key) for text in lines])


class Welcome(Themed[list[Entry]]):
    """Offers to start a ledger, and ends with its items, or with None if the person left."""

    CSS_PATH: ClassVar = ["../workbench.tcss", "../screens.tcss"]
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, project: Project, looked: str) -> None:
        super().__init__()
        self._session, self._looked = Session(project, self.post_message), looked

    def get_default_screen(self) -> Offer:
        return Offer(self._session, self._looked)

    def close_session(self) -> None:
        self._session.close()
