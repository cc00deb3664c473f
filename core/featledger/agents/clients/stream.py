"""An agent's output as it arrives: known events go to their client's reader, and the rest is plain text."""

import json
import os
import re
import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from featledger.agents.clients.claude import Claude
from featledger.agents.clients.codex import Codex
from featledger.agents.clients.failures import Failure, failure_in_output, reset_time
from featledger.agents.clients.pi import Pi
from featledger.agents.clients.reader import OnEvent, Reader
from featledger.model.activity import Kind
from featledger.model.jobs import Ending
from featledger.model.secrets import mask
from featledger.model.text import plural, shorten
from featledger.process.ansi import LineCleaner, screen_lines, without_colour

_READERS = (Claude, Codex, Pi)
_TEXT_BYTES = 1024 * 1024  # holds a plan of 300 items
EVENT_LENGTH = 400
_BURST, _PER_SECOND = 200, 2
_LATEST = 3
LINE_BYTES = 1024 * 1024
_HALF = LINE_BYTES // 2
_ESCAPE_AT_END = re.compile(rb"\\u[0-9a-fA-F]{0,4}\Z")
_LONGEST_ESCAPE = 6


@dataclass(frozen=True, slots=True)
class Reply:
    """What came of one turn."""

    ending: Ending
    message: str = ""  # the agent's last words; of a command with no known stream, the end of its output
    problem: str = ""  # one line, for any ending but EXITED
    cost: float | None = None
    tokens: int | None = None  # in and out, cached ones too
    resets_at: float | None = None  # when the usage limit lifts, if the client said
    seconds: float = 0.0
    exit_code: int | None = None


class Stream:
    def __init__(self, on_event: OnEvent, root: Path) -> None:
        self.exit_prefix = f"[featledger {os.urandom(4).hex()}] exit "
        self.exit_code: int | None = None  # from the line that starts with it
        self._root = root
        self._lines = Lines()
        self._throttle = Throttle(on_event)
        self._reader: Reader | None = None
        self._text = bytearray()

    def feed(self, chunk: bytes) -> None:
        if self.exit_code is not None:
            return
        prefix, has_room = self.exit_prefix.encode(), self._throttle.has_room()
        shown = 0  # bounded, or on a slow machine the room would grow as fast as lines use it
        for line in self._lines.feed(chunk):
            if line.startswith(prefix) and line[len(prefix) :].isdigit():
                self.exit_code = int(line[len(prefix) :])
                break
            if line[:1] == b"{" and self._is_event(line):
                continue
            self._text += line + b"\n"
            if not line:
                continue
            if has_room:
                self._throttle.say("printed", line)
                shown += 1
                has_room = shown < _BURST and self._throttle.has_room()
            else:
                self._throttle.hold("printed", line)
        del self._text[:-_TEXT_BYTES]

    def catch_up(self) -> None:
        """Shows the lines held back while no output comes: they may say why the agent hangs."""
        self._throttle.catch_up()

    def _is_event(self, line: bytes) -> bool:
        try:
            event = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):
            return self._reader is not None  # one that was too long to keep
        if self._reader is None:
            known = (reader(self._throttle.say, self._root) for reader in _READERS if reader.knows(event))
            self._reader = next(known, None)
        if self._reader:
            self._reader.read(event)
        return self._reader is not None

    def close(self, exit_code: int | None) -> Reply:
        """Ends the stream and says what came of it. `exit_code` is None for an agent that we ended."""
        self.feed(b"\n")
        self._throttle.flush()
        reader, text = self._reader, _as_text(bytes(self._text)).strip()
        failure = reader.failure if reader else None
        if failure is None and exit_code is not None and (exit_code or not reader or not reader.has_ended):
            failure = failure_in_output(text, exit_code, has_stream=reader is not None)
        ending, problem, resets_at = failure or Failure(Ending.EXITED, "")
        if ending is Ending.LIMITED:
            resets_at = resets_at or reset_time(problem, time.time())
        return Reply(
            ending,
            message=reader.message if reader else text,
            problem=shorten(mask(problem), EVENT_LENGTH),
            cost=reader.cost if reader else None,
            tokens=reader.tokens if reader else None,
            resets_at=resets_at,
            exit_code=exit_code,
        )


class Throttle:
    """Limits the rate of events. Of those held back, the latest few are shown."""

    def __init__(self, on_event: OnEvent) -> None:
        self._on_event = on_event
        self._room, self._then = float(_BURST), time.monotonic()
        self._latest: deque[tuple[Kind, str | bytes]] = deque(maxlen=_LATEST)
        self._cleaner = LineCleaner()
        self._held = 0  # since the last line that was shown

    def has_room(self) -> bool:
        now = time.monotonic()
        self._room, self._then = min(self._room + (now - self._then) * _PER_SECOND, _BURST), now
        return self._room >= 1

    def say(self, kind: Kind, text: str | bytes) -> None:
        self.hold(kind, text)
        self.catch_up()

    def hold(self, kind: Kind, text: str | bytes) -> None:
        """Holds a line back, cheaply enough for a flood: raw output is cleaned only if it is shown."""
        self._latest.append((kind, text))
        self._held += 1

    def catch_up(self) -> None:
        if self.has_room():
            self.flush()

    def flush(self) -> None:
        if left_out := self._held - len(self._latest):
            self._on_event("printed", f"[… {plural(left_out, 'line')} left out …]")
        self._held = 0
        while self._latest:
            kind, held = self._latest.popleft()
            text = without_colour(self._cleaner.feed(held + b"\n")[0]) if isinstance(held, bytes) else held
            if line := shorten(mask(text[: EVENT_LENGTH * 8]), EVENT_LENGTH):
                self._room -= 1
                self._on_event(kind, line)


class Lines:
    """Cuts output into lines, in bounded memory."""

    def __init__(self) -> None:
        self._open = bytearray()
        self._is_cut = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The lines that this chunk completes. A long one loses its middle."""
        first, *others = chunk.split(b"\n")
        self._open += first
        if len(self._open) > LINE_BYTES:
            del self._open[_HALF:-_HALF]
            self._is_cut = True
        if not others:
            return []
        line = _joined(bytes(self._open)) if self._is_cut else bytes(self._open)
        self._open, self._is_cut = bytearray(others.pop()), False
        return [line, *others]


def _as_text(data: bytes) -> str:
    return without_colour("\n".join(screen_lines(data, _TEXT_BYTES, masked=False)))


def _joined(line: bytes) -> bytes:
    """Joins the two ends of a cut line. JSON is mostly one string, so it parses if no escape is split."""
    head, tail = line[:_HALF], line[_HALF:]
    if not head.startswith(b"{"):
        return tail[max(tail.find(b'{"'), 0) :]  # noise with no line break may have run into an event
    if escape := _ESCAPE_AT_END.search(head, _HALF - _LONGEST_ESCAPE):
        head = head[: escape.start()]
    return head.rstrip(b"\\") + " […] ".encode() + tail.lstrip(b'\\"')
