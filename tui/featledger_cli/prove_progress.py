"""What `prove` says on stderr while it works."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

from featledger.gate.listener import Listener
from featledger.model.proving import Judged, Outcome
from featledger.model.text import duration, name_some, one_line, plural, shorten
from featledger_cli.terminal import tell

if TYPE_CHECKING:
    from rich.live import Live

_SECONDS_BETWEEN_LINES = 2


class ProveProgress(Listener):
    """Shows what runs: on a terminal in one line that is rewritten, and elsewhere now and then."""

    def __init__(self) -> None:
        self._began = self._next_line = time.monotonic()
        self._done = ""
        self._live = _live_line() if sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Takes the line away while something else is printed."""
        self.__exit__()
        yield
        self.__enter__()

    def started(self, id: str, command: str) -> None:
        line = one_line(f"{self._done}{id} $ {command}")
        if self._live:
            from rich.text import Text

            self._live.update(Text(line, "dim", no_wrap=True, overflow="ellipsis"), refresh=True)
        elif time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            tell(shorten(line, 79))

    def update(self, items: Sequence[Judged]) -> None:
        if not self._done and not all(each.settled for each in items):
            with self.hidden():
                tell(_first_answer(items, time.monotonic() - self._began))
        self._done = f"[{sum(each.is_sorted for each in items)} of {len(items)} done] "


def _live_line() -> "Live | None":
    from rich.console import Console
    from rich.live import Live

    if not (console := Console(stderr=True)).is_interactive:
        return None
    return Live(
        console=console, transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
    )


def _first_answer(items: Sequence[Judged], seconds: float) -> str:
    failing = [one_line(each.id) for each in items if each.outcome is Outcome.FAILING]
    found = f"tests of {name_some(failing, 5)} fail" if failing else "no claim is seen to fail"
    lines = [f"After a first run ({duration(seconds)}), {found}."]
    if waiting := sum(not each.is_sorted for each in items):
        lines.append(f"The tests of {plural(waiting, 'claim')} must now fail without the feature, to count.")
    return "\n".join(lines)
