"""Keeps a flood from pushing all else out of the feed, and still shows how it ends."""

import time
from collections import deque

from featledger.harness.jobs.agents.lines import as_text
from featledger.harness.jobs.agents.reply import OnEvent
from featledger.model.activity import Kind
from featledger.model.text import plural, shorten

EVENT_LENGTH = 400
_BURST, _PER_SECOND = 200, 2
_LATEST = 3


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
