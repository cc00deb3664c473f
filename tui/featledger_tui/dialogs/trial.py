"""A command being tried before it is bound. It ends with its pane, and records nothing."""

from dataclasses import dataclass
from functools import partial

from textual.content import Content
from textual.message import Message
from textual.worker import get_current_worker

from featledger.gate.dry_run import try_command
from featledger.gate.listener import Listener
from featledger.model.errors import FeatledgerError
from featledger.process.tail import OutputTail
from featledger.project import Project
from featledger.views.outcomes import beyond_verdict
from featledger_tui.styles import BAD, BLANK, BUSY, DIM, line, prose, verdict_label
from featledger_tui.widgets.output import OutputPane


class _Output(Listener):
    def __init__(self) -> None:
        self.tail = OutputTail()

    def output(self, chunk: bytes) -> None:
        self.tail.feed(chunk)


class Trial(OutputPane, can_focus=False):
    @dataclass
    class Ended(Message):
        heard: _Output
        outcome: Content

    def __init__(self, project: Project) -> None:
        super().__init__("trial")
        self._project = project
        self._heard: _Output | None = None  # set while it runs
        self._command, self._version = "", -1
        self.display = False

    def on_mount(self) -> None:
        self._timer = self.set_interval(0.1, self._follow, pause=True)

    def toggle(self, command: str, cwd: str) -> None:
        """Try a command, or stop it if it is the one that is running."""
        if self._heard and command == self._command:
            self.workers.cancel_node(self)
            return
        self._heard, self._command, self._version = _Output(), command, -1
        self.display = True
        self.rewind()
        self.label(line("Trying…", BUSY).pad(1, 1))
        self._follow()
        self._timer.resume()
        self.run_worker(partial(self._run, command, cwd, self._heard), exclusive=True, thread=True)

    def put_away(self) -> None:
        self.workers.cancel_node(self)
        self._timer.pause()
        self._heard, self.display = None, False

    def _run(self, command: str, cwd: str, heard: _Output) -> None:
        cancel = get_current_worker().cancelled_event
        try:
            result = try_command(self._project, command, cwd=cwd, listener=heard, cancel=cancel)
            outcome = verdict_label(result.verdict) + " " + line(beyond_verdict(result.verdict, result.line))
        except FeatledgerError as error:
            outcome = line(error.message, BAD)
        self.post_message(self.Ended(heard, outcome))

    def _follow(self) -> None:
        if self._heard and self._heard.tail.version != self._version:
            self._version = self._heard.tail.version
            self._show(self._heard, BLANK)

    def _show(self, heard: _Output, outcome: Content) -> None:
        head = Content.assemble(("$ ", DIM), prose(self._command[:2000], BUSY))
        self.set_text(head, heard.tail.lines(masked=False), outcome)

    def on_trial_ended(self, message: Ended) -> None:
        if message.heard is self._heard:
            self._heard = None
            self._timer.pause()
            self.label(line("Tried, and nothing is recorded", DIM).pad(1, 1))
            self._show(message.heard, message.outcome)
