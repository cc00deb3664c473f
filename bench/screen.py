"""A program on a pseudo-terminal of 140x40, and the time until it draws some text."""

import os
import pty
import select
import subprocess
import termios
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple, Self

import psutil

from bench.programs import ENVIRONMENT, PATIENCE, end


class Screen:
    def __init__(
        self, command: list[str], folder: Path, environment: Mapping[str, str] = ENVIRONMENT
    ) -> None:
        self._terminal, their_end = pty.openpty()
        termios.tcsetwinsize(their_end, (40, 140))
        self.drawn = bytearray()  # since the last wait for a text began
        self.launched = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=their_end,
            stdout=their_end,
            stderr=their_end,
            start_new_session=True,
        )
        os.close(their_end)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        end(self.process)
        os.close(self._terminal)

    def press(self, key: str) -> None:
        os.write(self._terminal, key.encode())

    def answer(self, key: str, text: str) -> float:
        pressed = time.perf_counter()
        self.press(key)
        return self.milliseconds_until(text, pressed)

    def milliseconds_until(self, text: str, since: float, patience: float = PATIENCE) -> float:
        drawn = self.drawn = bytearray()
        while text.encode() not in drawn:
            if time.perf_counter() > since + patience:
                raise TimeoutError(f"{text!r} was never drawn. The last output was {drawn[-500:]!r}")
            drawn += self.read(1)
        return (time.perf_counter() - since) * 1000

    def rest(self, seconds: float) -> None:
        """Let time pass, and keep reading so that the program never blocks on its output."""
        deadline = time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            self.read(left)

    @contextmanager
    def drained(self) -> Iterator[None]:
        """Keeps reading on a thread, while the caller is busy."""
        over = Event()

        def drain() -> None:
            while not over.is_set():
                self.read(0.05)

        reader = Thread(target=drain)
        reader.start()
        try:
            yield
        finally:
            over.set()
            reader.join()

    def settle(self, seconds: float = 1) -> None:
        """Waits until it uses next to no CPU for so long, which is when its background work has ended."""
        for _ in range(int(PATIENCE / seconds)):
            before = self.cpu_seconds()
            self.rest(seconds)
            if self.cpu_seconds() - before < 0.1 * seconds:
                return
        raise TimeoutError(f"{self.process.args} never came to rest")

    def cpu_seconds(self) -> float:
        """Counts the programs that it ran, such as git, too."""
        return self._total(lambda process: sum(process.cpu_times()[:4]))

    def megabytes(self) -> float:
        return self._total(lambda process: process.memory_info().rss) / 1e6

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        process = psutil.Process(self.process.pid)
        total = measure(process)
        for child in process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += measure(child)
        return total

    def read(self, timeout: float) -> bytes:
        ready, _, _ = select.select([self._terminal], [], [], timeout)
        return os.read(self._terminal, 1 << 16) if ready else b""


class Opening(NamedTuple):
    """A program that has just been launched, and what it must draw."""

    screen: Screen
    first_row: str
    count: str = ""  # shows that it has read every item

    def milliseconds(self, patience: float = PATIENCE) -> float:
        taken = self.screen.milliseconds_until(self.first_row, self.screen.launched, patience)
        while self.count.encode() not in self.screen.drawn:
            more = self.screen.read(10)
            assert more, f"{self.screen.process.args} did not count {self.count}"
            self.screen.drawn += more
        return taken
