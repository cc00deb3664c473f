"""One toast at a time, taken down when what it complains of is over."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from textual.app import App
from textual.notifications import SeverityLevel

from featledger.model.text import shorten

_NEWS_SECONDS = 3
_ALARM_SECONDS = 10
_ALARMS_NAMED = 3


class Toasts:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._holds: Callable[[], object] | None = None
        self._ringing: list[str] = []
        self._rings_until = 0.0

    def tell(self, text: str) -> None:
        if time.monotonic() >= self._rings_until:
            self._show(text, "information", _NEWS_SECONDS)

    def ring(self, messages: Sequence[str], good: bool) -> None:
        """Show alarms with those that are still up. Mere news replaces them only after a key."""
        ringing = [*messages, *(self._ringing if time.monotonic() < self._rings_until else ())]
        text = "; ".join(shorten(message, 120) for message in ringing[:_ALARMS_NAMED])
        if len(ringing) > 1:
            text = f"{len(ringing)} notifications. {text}{'; …' if len(ringing) > _ALARMS_NAMED else ''}"
        self._show(text, "information" if good and len(ringing) == 1 else "error", _ALARM_SECONDS)
        self._ringing, self._rings_until = ringing, time.monotonic() + _ALARM_SECONDS

    def alarm(self, text: str) -> None:
        self._show(text, "error")

    def refuse(self, text: str, holds: Callable[[], object]) -> None:
        self._show(text, "warning")
        self._holds = holds

    def recheck(self) -> None:
        if self._holds and not self._holds():
            self.clear()

    def key_pressed(self) -> None:
        if self._holds or time.monotonic() < self._rings_until:
            self.clear()

    def clear(self) -> None:
        self._holds, self._rings_until = None, 0.0
        # In the app's queue, behind any toast that is still on its way.
        self._app.call_later(self._take_down)

    async def _take_down(self) -> None:
        self._app.clear_notifications()
        # Textual keeps the painted lines and the holder of a toast that ends early, and alarms pile them up.
        for screen in self._app.screen_stack:
            screen.query("ToastHolder, Toast").refresh()
            await screen.query("ToastHolder").remove()

    def _show(self, text: str, severity: SeverityLevel, seconds: float | None = None) -> None:
        self.clear()
        self._app.notify(shorten(text, 500), severity=severity, timeout=seconds, markup=False)
