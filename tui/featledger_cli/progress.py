"""A check's output on stderr: cleaned, and bounded however much the check prints."""

import os
import sys
from collections.abc import Callable, Iterable

from featledger.gate import Listener
from featledger.model.runs import Result, Verdict
from featledger.model.text import one_line
from featledger.runner import LineCleaner, OutputTail, without_colour
from featledger_cli.terminal import tell, write_stderr

LIVE_BYTES = 200_000
LAST_LINES = 40


class Progress(Listener):
    """Streams each command's output up to a limit, and shows the end of the rest afterwards.

    A sweep streams nothing and shows output only where an item did not pass.
    """

    def __init__(self, on_result: Callable[[Result], None], *, sweep: bool) -> None:
        self._on_result = on_result
        self._sweep = sweep
        self._heading = ""
        self._unjudged: str | None = None  # the id that was started last, until its result comes
        self._room = 0
        self._live = LineCleaner()
        self._held: OutputTail | None = None

    def started(self, id: str, command: str) -> None:
        self._end_output(show_held=not self._sweep)
        self._heading = one_line(
            f"{id} retrying $ {command}" if id == self._unjudged else f"{id} $ {command}"
        )
        self._unjudged = id
        if not self._sweep:
            tell(self._heading)
            self._room = LIVE_BYTES

    def output(self, chunk: bytes) -> None:
        if self._room > 0:
            self._room -= len(chunk)
            _show(self._live.feed(chunk))
            return
        if self._held is None:
            self._held = OutputTail()
            if not self._sweep:
                tell("… too much output to stream; its end follows when the command stops.")
        self._held.feed(chunk)

    def finished(self, result: Result) -> None:
        self._end_output(show_held=not self._sweep or result.verdict is not Verdict.PASS)
        self._unjudged = None
        self._on_result(result)

    def _end_output(self, *, show_held: bool) -> None:
        _show(self._live.flush())
        if self._held is not None and show_held:
            if self._sweep:
                tell(self._heading)
            lines = self._held.lines()
            _show(lines if len(lines) <= LAST_LINES else ["… earlier output left out", *lines[-LAST_LINES:]])
        self._live, self._held = LineCleaner(), None


def _show(lines: Iterable[str]) -> None:
    text = "".join(f"  {line}\n" for line in lines)
    if not sys.stderr.isatty() or os.environ.get("NO_COLOR"):
        text = without_colour(text)
    elif "\x1b" in text:
        # A colour that the command left on must not reach our own lines or the user's prompt.
        text += "\x1b[0m"
    write_stderr(text)
