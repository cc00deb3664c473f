"""The state of the main screen that handlers and guards work on. They call it `ui`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.screen import Screen

from featledger.model.snapshot import Entry, Snapshot
from featledger_tui.changes import OwnChanges
from featledger_tui.panes.deck import Deck
from featledger_tui.panes.notices import AutoCheckOffer, KeptItems, News
from featledger_tui.panes.run import open_job
from featledger_tui.proving.choices import Choices
from featledger_tui.session import Session
from featledger_tui.styles import line
from featledger_tui.toasts import Toasts
from featledger_tui.widgets.bar import Bar

if TYPE_CHECKING:
    from featledger.curate.lint.advice import Advice
    from featledger.model.jobs import Job, Setup
    from featledger.process.tail import OutputTail
    from featledger.project import Project
    from featledger_tui.dialogs.attest_state import Walk
    from featledger_tui.dialogs.filter import FilterBox
    from featledger_tui.dialogs.new_job import Typed


class Workspace(Screen[None], inherit_bindings=False):
    def __init__(self, project: "Project", kept: Sequence[Entry], session: Session | None) -> None:
        super().__init__()
        self.project, self.session = project, session or Session(project, self.post_message)
        self.snapshot: Snapshot | None = None
        self.deck, self.toasts, self.own_changes = Deck(project), Toasts(self.app), OwnChanges()
        self.news, self.kept, self.auto_check = News(), KeptItems(kept), AutoCheckOffer(self.session)
        self.filter: FilterBox | None = None  # while it is being typed
        self.caption: str | None = None  # the demo's
        self.backlog_writes = 0  # those that have not been read back
        self.last_check: tuple[str, OutputTail] | None = None  # its command and its output
        # What was typed in dialogs waits here until the workbench ends.
        self.walks: dict[str, Walk] = {}  # by the item's key
        self.prove_choices = Choices()
        self.test_writer: Setup | None = None
        self.job_form: Typed | None = None
        self.replies: dict[str, list[str]] = defaultdict(list)  # by action
        self.refused_replies: dict[tuple[str, str], str] = {}  # by action and subject

    @property
    def shown(self) -> Snapshot:
        """The snapshot, for an action that needs the ledger."""
        assert self.snapshot
        return self.snapshot

    @property
    def entry(self) -> Entry:
        """The selected item, for an action that needs one."""
        entry = self.deck.tab.entry()
        assert entry
        return entry

    @property
    def advice(self) -> "list[Advice]":
        """Lint's advice for the selected item."""
        return self.deck.features.advice.get(self.entry.key, [])

    @property
    def job(self) -> "Job | None":
        return open_job(self.snapshot and self.snapshot.following(self.deck.run.followed))

    @property
    def is_verifying(self) -> bool:
        return self.deck.verifier.busy or self.session.proving.running

    def banner(self) -> Bar:
        """A line for the caption, for each screen that the demo visits."""
        return Bar("banner", lambda _: [line(self.caption)] if self.caption else [])

    def redraw(self) -> None:
        raise NotImplementedError

    async def action_do(self, name: str) -> None:
        raise NotImplementedError
