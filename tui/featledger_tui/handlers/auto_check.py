"""Consent to auto-check: asked once, in one line that holds up no other key."""

from textual.content import Content

from featledger.gate.auto_check import set_auto_check
from featledger.model import rules
from featledger.model.snapshot import Snapshot
from featledger_tui.actions import ACTIONS
from featledger_tui.clicks import clickable
from featledger_tui.panes.run import open_job
from featledger_tui.session import Session
from featledger_tui.styles import key_hints
from featledger_tui.widgets.bar import fitting, spread

ANSWERS = {"agree": True, "decline": False}
_SWITCH = ACTIONS["auto_check"].key
_QUESTIONS = (
    "Auto-check claims as they appear and after commits? It runs the ledger's accepted commands by itself.",
    "Auto-check claims? It runs the ledger's accepted commands.",
)
_OUTCOMES = {True: "Auto-check is on: it runs the ledger's accepted commands.", False: "Auto-check is off."}


class Consent:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._on = self._answered = self.asking = False

    def show(self, snapshot: Snapshot) -> None:
        self._on = bool(snapshot.auto_check)
        may_ask = not (self._answered or self._session.project.read_only or snapshot.problem)
        # Not beside a job that is interrupted or elsewhere either: the offer would come and go.
        self.asking = may_ask and not open_job(snapshot) and rules.offers_auto_check(snapshot)

    def lines(self, width: int) -> list[Content]:
        if not self.asking:
            return []
        keys = (
            clickable(key_hints(("y", "on")), "agree") + "  " + clickable(key_hints(("n", "off")), "decline")
        )
        return [spread(fitting(map(Content, _QUESTIONS), width - keys.cell_length - 2), keys, width)]

    def answer(self, on: bool) -> None:
        self._on, self._answered, self.asking = on, True, False
        self._session.write(set_auto_check, on, outcome=f"{_OUTCOMES[on]} {_SWITCH} switches it.")

    def do_auto_check(self) -> None:
        self.answer(not self._on)
