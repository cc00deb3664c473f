"""A check's output on stderr: cleaned, and bounded however much the check prints."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from threading import Lock

from featledger.gate.listener import Listener
from featledger.model.runs import MERGED_RUN, PROJECT_CHECK, Result, Verdict
from featledger.model.text import duration, one_line, shorten
from featledger.process.ansi import LineCleaner, without_colour
from featledger.process.tail import OutputTail
from featledger.views.outcomes import result_line
from featledger_cli.terminal import tell, write_stderr

LIVE_BYTES = 200_000
LAST_LINES = 40
QUIET_SECONDS = 5


class Progress(Listener):
    """Streams each command's output up to a limit, and shows the end of the rest afterwards."""

    def __init__(self, on_result: Callable[[Result], None]) -> None:
        self.results: list[Result] = []
        self._on_result = on_result
        self._unjudged: str | None = None  # the id that was started last, until its result comes
        self._room = 0
        self._live = LineCleaner()
        self._held: OutputTail | None = None

    def started(self, id: str, command: str) -> None:
        self._end_output()
        tell(one_line(f"{id} retrying $ {command}" if id == self._unjudged else f"{id} $ {command}"))
        self._unjudged, self._room = id, LIVE_BYTES

    def output(self, chunk: bytes) -> None:
        if self._room > 0:
            self._room -= len(chunk)
            _show(self._live.feed(chunk))
            return
        if self._held is None:
            self._held = OutputTail()
            self._held.feed(self._live.unfinished)  # half a line may hold half a secret
            self._live = LineCleaner()
            tell("… too much output to stream; its end follows when the command stops.")
        self._held.feed(chunk)

    def finished(self, result: Result) -> None:
        self._end_output()
        self._unjudged = None
        self.results.append(result)
        self._on_result(result)

    def _end_output(self) -> None:
        _show(self._live.flush())
        if self._held is not None:
            _show(_last(self._held.lines()))
        self._live, self._held = LineCleaner(), None


class SweepProgress(Listener):
    """Streams nothing: says how far it is now and then, and shows output only where an item did not pass."""

    def __init__(self, on_result: Callable[[Result], None]) -> None:
        self.results: list[Result] = []
        self._on_result = on_result
        self._total = 0
        self._left: float | None = None
        self._next_word = time.monotonic() + QUIET_SECONDS
        self._headings: dict[str, str] = {}
        self._shown: set[Path | None] = set()
        self._speaking = Lock()

    def planned(self, total: int) -> None:
        self._total = total

    def estimated(self, seconds: float) -> None:
        self._left = seconds

    def started(self, id: str, command: str) -> None:
        with self._speaking:
            again = "retrying " if id in self._headings and id not in (MERGED_RUN, PROJECT_CHECK) else ""
            self._headings[id] = one_line(f"{id} {again}$ {command}")
            is_long = self._left is not None and self._left > QUIET_SECONDS and len(self._headings) == 1
            if id == MERGED_RUN or is_long or time.monotonic() >= self._next_word:
                self._next_word = time.monotonic() + QUIET_SECONDS
                left = f", about {duration(self._left)} left" if self._left and self._left >= 1 else ""
                tell(shorten(f"[{len(self.results)} of {self._total}{left}] {self._headings[id]}", 79))

    def finished(self, result: Result) -> None:
        with self._speaking:
            if result.verdict is not Verdict.PASS and result.log not in self._shown:
                self._shown.add(result.log)
                if lines := end_of_log(result.log):
                    tell(self._headings.get(result.id) or self._headings.get(PROJECT_CHECK, result.id))
                    _show(lines)
            self.results.append(result)
            self._on_result(result)


def tell_result(result: Result) -> None:
    tell(result_line(result))


def end_of_log(log: Path | None) -> list[str]:
    tail = OutputTail()
    with suppress(OSError):
        tail.feed(log.read_bytes() if log else b"")
    return _last(tail.lines())


def _last(lines: list[str]) -> list[str]:
    return lines if len(lines) <= LAST_LINES else ["… earlier output left out", *lines[-LAST_LINES:]]


def _show(lines: Iterable[str]) -> None:
    text = "".join(f"  {line}\n" for line in lines)
    if not sys.stderr.isatty() or os.environ.get("NO_COLOR"):
        text = without_colour(text)
    elif "\x1b" in text:
        # A colour that the command left on must not reach our own lines or the user's prompt.
        text += "\x1b[0m"
    write_stderr(text)
