"""The lines above the footer: what is new since the last look, newly kept items, and auto-verify's offer."""

from collections.abc import Sequence

from textual.content import Content

from featledger.model import rules
from featledger.model.findings import Severity
from featledger.model.items import State
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import plural
from featledger.views.labels import roughly_ago
from featledger.views.running_app import RunningApp
from featledger_tui.keymap import ACTIONS
from featledger_tui.links import clickable
from featledger_tui.panes.run import open_job
from featledger_tui.session import Session
from featledger_tui.styles import DIM, STYLES, hint, hints, key_hints, line
from featledger_tui.widgets.bar import fitting, spread

ANSWERS = {"agree": True, "decline": False}
_QUESTIONS = (
    "Auto-verify claims and commits? It runs the project's tests and accepted commands by itself.",
    "Auto-verify? It runs the project's tests and accepted commands.",
)
_WIDER_QUESTIONS = (
    "May auto-verify also run the project's tests? It then proves new claims, and tells what a commit broke.",
    "May auto-verify also run the project's own tests by itself?",
)
_ON = "Auto-verify is on: it runs the project's tests and accepted commands."
_AS_BEFORE = "Auto-verify still runs only accepted commands."
_OFF = "Auto-verify is off."


def app_lines(app: RunningApp) -> list[Content]:
    """Where the app runs, if a person started it."""
    if not app.is_on:
        return []
    words = (
        Content.assemble("The app runs at ", (app.address, "bold"))
        if app.address
        else line("The app is starting…")
    )
    return [hints(words, hint("app", "stops it"))]


class News:
    """Sums up what happened while the workbench was closed."""

    def __init__(self) -> None:
        self._caught_up = False  # the first timeline has come
        self._wordings: list[Content] = []  # the longest first
        self._quiet_since: float | None = None

    def show(self, snapshot: Snapshot) -> None:
        timeline = snapshot.timeline
        if timeline and self._quiet_since is not None and timeline.since(self._quiet_since):
            self.dismiss()  # "Nothing changed" is true no longer
        if self._caught_up or timeline is None:
            return
        self._caught_up = True
        if timeline.looked is not None and not timeline.problem:
            summary, when = timeline.summary(timeline.looked), roughly_ago(timeline.looked)
            style = "" if summary.severity is Severity.HINT else STYLES[summary.severity]
            leads = (f"Since you last looked, {when}: ", "Since you last looked: ", "New: ")
            self._wordings = [Content.assemble((lead, DIM), line(summary.sentence, style)) for lead in leads]
            self._quiet_since = None if summary.counts else timeline.looked

    def dismiss(self) -> None:
        self._wordings, self._quiet_since = [], None

    def lines(self, width: int) -> list[Content]:
        key = hint("timeline", "Timeline")
        return (
            [spread(fitting(self._wordings, width - key.cell_length - 2), key, width)]
            if self._wordings
            else []
        )


class KeptItems:
    """The items kept from an extraction since the workbench opened, and the keys that would prove them."""

    def __init__(self, kept: Sequence[Entry]) -> None:
        self.keys, self.announcing = {entry.key for entry in kept}, bool(kept)

    def unproven(self, entries: Sequence[Entry]) -> list[Entry]:
        waiting = (State.NOT_STARTED, State.FAILING)
        return [entry for entry in entries if entry.key in self.keys and entry.state in waiting]

    def lines(self, snapshot: Snapshot | None) -> list[Content]:
        if not (self.announcing and snapshot and (entries := self.unproven(snapshot.entries))):
            return []
        bound = sum(bool(entry.item.command) for entry in entries)
        offers = {"verify_all": f"verifies the {bound} with a command"} if bound else {}
        if bound < len(entries):
            offers["bind"] = "binds the selected one"
        keys = (hint(name, words) for name, words in offers.items())
        return [hints(line(f"{plural(len(entries), 'new item')}, not passing yet.", "bold"), *keys)]


class AutoCheckOffer:
    """Asks once for consent to auto-verify, in one line that holds up no other key."""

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
        questions = _WIDER_QUESTIONS if self._on else _QUESTIONS
        return [spread(fitting(map(Content, questions), width - keys.cell_length - 2), keys, width)]

    def answer(self, agrees: bool) -> None:
        # A no to the wider question takes back no earlier yes.
        self._save(agrees or self._on, agrees)

    def switch(self) -> None:
        self._save(not self._on, not self._on)

    def _save(self, on: bool, tests: bool) -> None:
        from featledger.gate.auto_check import set_auto_check

        self._on, self._answered, self.asking = on, True, False
        outcome = _ON if tests else _AS_BEFORE if on else _OFF
        self._session.write(
            set_auto_check, on, tests=tests, outcome=f"{outcome} {ACTIONS['auto_check'].key} switches it."
        )
