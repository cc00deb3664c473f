"""A program on a pseudo-terminal of 140x40, and the time until it draws some text."""

import os
import pty
import select
import subprocess
import sys
import termios
import time
from pathlib import Path
from typing import Self

from bench.project import ENVIRONMENT

WORKBENCH = [sys.executable, "-m", "featledger_cli"]
EMPTY_APP = [sys.executable, str(Path(__file__).with_name("empty_app.py"))]
PATIENCE = 30


class Screen:
    def __init__(self, command: list[str], folder: Path) -> None:
        self._terminal, their_end = pty.openpty()
        termios.tcsetwinsize(their_end, (40, 140))
        self.launched = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=ENVIRONMENT,
            stdin=their_end,
            stdout=their_end,
            stderr=their_end,
            start_new_session=True,
        )
        os.close(their_end)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._terminal)

    def press(self, key: str) -> None:
        os.write(self._terminal, key.encode())

    def milliseconds_until(self, text: str, since: float) -> float:
        drawn = b""
        while text.encode() not in drawn:
            if time.perf_counter() > since + PATIENCE:
                raise TimeoutError(f"{text!r} was never drawn. The last output was {drawn[-500:]!r}")
            drawn += self._read(1)
        return (time.perf_counter() - since) * 1000

    def rest(self, seconds: float) -> None:
        """Let time pass, and keep reading so that the program never blocks on its output."""
        deadline = time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            self._read(left)

    def _read(self, timeout: float) -> bytes:
        ready, _, _ = select.select([self._terminal], [], [], timeout)
        return os.read(self._terminal, 1 << 16) if ready else b""
