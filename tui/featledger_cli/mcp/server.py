"""The agent's verbs as MCP tools. The only module that imports the SDK, which takes a second."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Event

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from featledger import __version__
from featledger.agents import lessons
from featledger.agents.brief import take_brief, work_order
from featledger.agents.held_back import RULE
from featledger.gate import note_files
from featledger.gate.edits import add
from featledger.gate.transitions import bind, block, claim, start
from featledger.gate.verification import verify
from featledger.model.agent_detection import agent_marker
from featledger.model.errors import FeatledgerError
from featledger.model.text import one_line
from featledger.model.wording import Wording
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.store.activity import add_activity
from featledger_cli.mcp import answers

PROGRESS_SECONDS = 2.0
_ITEM_TOKENS = 3000
_INSTRUCTIONS = (
    "The project's feature ledger. Work on one item: next, start, build it, verify. "
    "If it has no command, write a test and bind it first. "
    f"Never edit a status or reword an item yourself. {RULE} What you notice on the side goes to the backlog."
)

Id = str | int  # a model sends a numeric id as a number


@dataclass
class _Call:
    project: Project
    text: str  # for the activity log
    id: str | None = None


class Tools:
    """Each public method is a tool, and its docstring is what the model reads."""

    def __init__(self, open_project: Callable[[], Project]) -> None:
        self._open_project = open_project

    @contextmanager
    def _calling(self, tool: str, id: Id | None = None, words: str = "") -> Iterator[_Call]:
        """Open the project and log the call. The ledger may appear or move between calls."""
        call, name = None, None if id is None else str(id)
        try:
            asked = " ".join(filter(None, (tool, name))) + (f": {words}" if words else "")
            call = _Call(self._open_project(), asked, name)
            yield call
        except (FeatledgerError, OSError) as error:
            if call:
                call.text += f" — refused: {error}"
            raise ToolError(str(error)) from error
        finally:
            if call and not call.project.read_only:
                with suppress(OSError):
                    add_activity(call.project.activity_log, "mcp", "called", call.text, call.id)

    def status(self) -> str:
        """Progress, the item to work on, regressions, answered questions and the journal's end."""
        with self._calling("status") as call:
            return take_brief(call.project)

    def next(self) -> str:
        """The item to work on now, with its steps, command and scope."""
        with self._calling("next") as call:
            snapshot = take_snapshot(call.project)
            call.id = snapshot.next.id if snapshot.next else None
            return work_order(snapshot, snapshot.next, _ITEM_TOKENS)

    def start(self, id: Id) -> str:
        """Make an item the one active item."""
        with self._calling("start", id) as call:
            entry = start(call.project, str(id))
            return work_order(take_snapshot(call.project), entry, _ITEM_TOKENS)

    def bind(self, id: Id, command: str) -> str:
        """Give an item the shell command that runs its test. The test must fail without the feature."""
        with self._calling("bind", id, command) as call:
            entry = bind(call.project, str(id), command, confirmed=False)
            return f"{one_line(entry.id)} is bound. Now verify it."

    async def verify(self, id: Id, context: Context) -> str:
        """Run an item's command. Only a pass marks it passing."""
        cancel, running, began = Event(), answers.Running(), time.monotonic()
        work = asyncio.create_task(asyncio.to_thread(self._verify, str(id), running, cancel))
        try:
            while not work.done():
                await context.report_progress(time.monotonic() - began, message=running.message())
                await asyncio.wait([work], timeout=PROGRESS_SECONDS)
        finally:
            cancel.set()  # we also get here when the call is cancelled or the client leaves
        return work.result()

    def _verify(self, id: str, running: answers.Running, cancel: Event) -> str:
        with self._calling("verify", id) as call:
            report = verify(call.project, id, listener=running, cancel=cancel)
            call.text += "".join(f": {result.verdict}" for result in report.results)
            return answers.verified(report)

    def block(self, id: Id, reason: str) -> str:
        """Set aside an item that you cannot finish, and say what is in the way."""
        with self._calling("block", id, reason) as call:
            return f"{one_line(block(call.project, str(id), reason).id)} is blocked."

    def claim(self, id: Id, note: str) -> str:
        """Only where no test can prove an item: mark it passing, unproven. The note says what you saw."""
        with self._calling("claim", id, note) as call:
            return f"{one_line(claim(call.project, str(id), note).id)} is passing, as a claim."

    def add(self, description: str, command: str = "", steps: tuple[str, ...] = ()) -> str:
        """Add an item: one behaviour that a user can see, and the shell command that will prove it."""
        with self._calling("add", words=description) as call:
            wording = Wording(description=description, command=command, steps=steps)
            call.id = add(call.project, wording, confirmed=False).id
            return f"Added {one_line(call.id)}. Until a person accepts it, a pass is unreviewed."

    def backlog(self, text: str = "", done: int | None = None) -> str:
        """Give text to note a side finding or a question, done to tick off that number, neither to list."""
        with self._calling("backlog", words=text if done is None else f"done {done} {text}".strip()) as call:
            return answers.use_backlog(call.project, text, done)

    def journal_note(self, text: str) -> str:
        """Tell the next session what you did and what is left."""
        with self._calling("journal_note", words=text) as call:
            note_files.add_note(call.project, text)
            return "Noted."

    def insight(self, text: str) -> str:
        """Propose a lesson: one thing you learnt that would save a later agent time. A person decides."""
        with self._calling("insight", words=text) as call:
            return f"Lesson {lessons.record(call.project, text).number} is recorded."


def build_server(open_project: Callable[[], Project]) -> MCPServer:
    # Clients start us with a bare environment, and the gate would take us for a person.
    if not agent_marker():
        os.environ["AI_AGENT"] = "featledger-mcp"
    server = MCPServer("featledger", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = Tools(open_project)
    for name in (name for name in vars(Tools) if not name.startswith("_")):
        hints = ToolAnnotations(read_only_hint=True) if name in ("status", "next") else None
        server.add_tool(getattr(tools, name), annotations=hints, structured_output=False)
    return server
