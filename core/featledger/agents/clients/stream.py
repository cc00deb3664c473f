"""An agent's output as it arrives: known events go to their client's reader, and the rest is plain text."""

import json
import os
import time
from collections import deque
from pathlib import Path

from featledger.agents.clients.claude import Claude
from featledger.agents.clients.codex import Codex
from featledger.agents.clients.failures import Trouble, reset_time, trouble_in_output
from featledger.agents.clients.lines import Lines, as_text
from featledger.agents.clients.pi import Pi
from featledger.agents.clients.reader import Reader
from featledger.agents.clients.reply import OnEvent, Reply
from featledger.model.activity import Kind
from featledger.model.jobs import Ending
from featledger.model.text import plural, shorten

_READERS = (Claude, Codex, Pi)
_TEXT_BYTES = 256 * 1024
EVENT_LENGTH = 400
_BURST, _PER_SECOND = 200, 2
_LATEST = 3


class Stream:
    def __init__(self, on_event: OnEvent, root: Path) -> None:
        self.exit_mark = f"[featledger {os.urandom(4).hex()}] exit "
        self.exit_code: int | None = None  # from the line that starts with the mark
        self._root = root
        self._lines = Lines()
        self._throttle = Throttle(on_event)
        self._reader: Reader | None = None
        self._text = bytearray()

    def feed(self, chunk: bytes) -> None:
        if self.exit_code is not None:
            return
        mark, has_room = self.exit_mark.encode(), self._throttle.has_room()
        for line in self._lines.feed(chunk):
            if line.startswith(mark) and line[len(mark) :].isdigit():
                self.exit_code = int(line[len(mark) :])
                break
            if line[:1] == b"{" and self._is_event(line):
                continue
            self._text += line + b"\n"
            if not line:
                continue
            if has_room:
                self._throttle.say("printed", line)
                has_room = self._throttle.has_room()
            else:
                self._throttle.hold("printed", line)
        del self._text[:-_TEXT_BYTES]

    def catch_up(self) -> None:
        """For when no output comes: the end of a flood may say why the agent hangs."""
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
        """`exit_code` is None for an agent that we ended."""
        self.feed(b"\n")
        self._throttle.flush()
        reader, text = self._reader, as_text(bytes(self._text), _TEXT_BYTES).strip()
        trouble = reader.trouble if reader else None
        if trouble is None and exit_code is not None and (exit_code or not reader or not reader.has_ended):
            trouble = trouble_in_output(text, exit_code, has_stream=reader is not None)
        ending, problem, resets_at = trouble or Trouble(Ending.EXITED, "")
        if ending is Ending.LIMITED:
            resets_at = resets_at or reset_time(problem, time.time())
        return Reply(
            ending,
            message=reader.message if reader else text,
            problem=shorten(problem, EVENT_LENGTH),
            cost=reader.cost if reader else None,
            tokens=reader.tokens if reader else None,
            resets_at=resets_at,
            exit_code=exit_code,
        )


class Throttle:
    def __init__(self, on_event: OnEvent) -> None:
        self._on_event = on_event
        self._room, self._then = float(_BURST), time.monotonic()
        self._latest: deque[tuple[Kind, str | bytes]] = deque(maxlen=_LATEST)
        self._held = 0  # since the last line that was shown

    def has_room(self) -> bool:
        now = time.monotonic()
        self._room, self._then = min(self._room + (now - self._then) * _PER_SECOND, _BURST), now
        return self._room >= 1

    def say(self, kind: Kind, text: str | bytes) -> None:
        self.hold(kind, text)
        self.catch_up()

    def hold(self, kind: Kind, text: str | bytes) -> None:
        """Cheap enough for each line of a flood: raw output is cleaned only if it is shown."""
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
            text = as_text(held, EVENT_LENGTH) if isinstance(held, bytes) else held
            if line := shorten(text[: EVENT_LENGTH * 8], EVENT_LENGTH):
                self._room -= 1
                self._on_event(kind, line)
