"""One toast at a time, taken down when what it complains of is over."""

from collections.abc import Callable
from typing import Any

from textual.app import App
from textual.notifications import SeverityLevel

from featledger.model.text import shorten

_NEWS_SECONDS = 3


class Toasts:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._holds: Callable[[], object] | None = None

    def tell(self, text: str) -> None:
        self._show(text, "information", _NEWS_SECONDS)

    def alarm(self, text: str) -> None:
        self._show(text, "error")

    def refuse(self, text: str, holds: Callable[[], object]) -> None:
        self._show(text, "warning")
        self._holds = holds

    def recheck(self) -> None:
        if self._holds and not self._holds():
            self.clear()

    def drop_refusal(self) -> None:
        if self._holds:
            self.clear()

    def clear(self) -> None:
        self._holds = None
        # In the app's queue, behind any toast that is still on its way.
        self._app.call_later(self._app.clear_notifications)

    def _show(self, text: str, severity: SeverityLevel, seconds: float | None = None) -> None:
        self.clear()
        self._app.notify(shorten(text, 500), severity=severity, timeout=seconds, markup=False)
