"""The longer answers of the MCP tools, kept short for a model's context."""

from contextlib import suppress

from featledger.agents.held_back import told_after
from featledger.gate import backlog
from featledger.gate.listener import Listener
from featledger.model.errors import UsageError
from featledger.model.runs import Report, Result, Verdict
from featledger.model.text import one_line, shorten
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger.process.ansi import without_colour
from featledger.process.tail import OutputTail
from featledger.project import Project
from featledger.views.outcomes import result_line

_OUTPUT_LINES = 40
_LINE_LENGTH = 240
_OUTPUT_LENGTH = 4000
_ENTRIES = 30


class Running(Listener):
    def __init__(self) -> None:
        self._id, self._tail = "", OutputTail()

    def started(self, id: str, command: str) -> None:
        self._id, self._tail = id, OutputTail()

    def output(self, chunk: bytes) -> None:
        self._tail.feed(chunk)

    def message(self) -> str:
        last = next(filter(str.strip, map(without_colour, reversed(self._tail.lines()))), "running")
        return shorten(f"{self._id}: {last}", _LINE_LENGTH) if self._id else "starting"


def verified(report: Report) -> str:
    skipped = (one_line(f"{each.id} was not run: {each.reason}") for each in report.skipped)
    return "\n".join([*map(_result, report.results), *skipped])


def _result(result: Result) -> str:
    said = result_line(result) + (f" ({one_line(result.effect)})" if result.effect else "")
    if result.verdict is not Verdict.PASS and result.log:
        with suppress(OSError):
            tail = OutputTail()
            tail.feed(result.log.read_bytes())
            lines = [without_colour(line)[:_LINE_LENGTH] for line in tail.lines()[-_OUTPUT_LINES:]]
            if end := "\n".join(lines).strip():
                return f"{said}\nThe output ends (all of it: {result.log}):\n{end[-_OUTPUT_LENGTH:]}"
    return "\n".join(filter(None, [said, told_after(result)]))


def use_backlog(project: Project, text: str, done: int | None) -> str:
    if text and done is not None:
        raise UsageError("Give text or done, not both.")
    if text:
        return f"Backlog entry {backlog.add(project, [text])[0].n} added."
    entries = read_backlog(find_backlog(project.root, project.ledger)).entries
    if done is not None:
        if not 1 <= done <= len(entries):
            raise UsageError(f"No backlog entry has the number {done}.")
        backlog.done(project, [entries[done - 1]])
        return f"Backlog entry {done} is done."
    waiting = [entry for entry in entries if not entry.done]
    lines = [
        f"{entry.n} {shorten(entry.text, _LINE_LENGTH)} {shorten(entry.remark, 4 * _LINE_LENGTH)}".rstrip()
        for entry in waiting[-_ENTRIES:]
    ]
    if len(waiting) > _ENTRIES:
        lines.insert(0, f"The last {_ENTRIES} of {len(waiting)} open entries:")
    return "\n".join(lines) or "The backlog has no open entries."
