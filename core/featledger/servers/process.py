"""One running server."""

import math
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from featledger.model.config import Server
from featledger.model.errors import ServerDown
from featledger.process.command import Outcome, run_command
from featledger.process.listeners import FREE_PORT_VARIABLE, listeners_under
from featledger.process.supervisor import LINGER_VARIABLE
from featledger.servers.address import Address, fixed_port, is_free, means_ready, status_at

_POLL_SECONDS = 0.05
_RECENT_BYTES = 2000


class ServerProcess:
    """Runs a server's `start` under the supervisor, which ends its whole tree even if we are killed."""

    def __init__(
        self, server: Server, address: Address, root: Path, env: Mapping[str, str], log: Path
    ) -> None:
        self.server, self.address = server, address
        self._stop = Event()
        self._supervisor: int | None = None
        self._outcome: Outcome | None = None
        self.refusing = 0.0  # the seconds from its first answer to the one that meant ready
        self.recent = b""  # the last whole lines that it printed since this was emptied
        env = {"BROWSER": "none", **env, "PORT": str(address.port), LINGER_VARIABLE: "1"}
        env[FREE_PORT_VARIABLE] = "" if fixed_port(server) else "1"
        self._thread = Thread(target=self._run, args=(root, env, log), name="server", daemon=True)
        self._thread.start()

    def _run(self, root: Path, env: Mapping[str, str], log: Path) -> None:
        self._outcome = run_command(
            self.server.start,
            cwd=root,
            timeout=math.inf,
            log=log,
            cancel=self._stop,
            on_output=self._hear,
            env=env,
            on_start=lambda pid: setattr(self, "_supervisor", pid),
        )

    def _hear(self, chunk: bytes) -> None:
        text = self.recent + chunk
        self.recent = text[-_RECENT_BYTES:].partition(b"\n")[2] if len(text) > _RECENT_BYTES else text

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()

    def _listeners(self) -> set[tuple[str, int]]:
        return listeners_under(self._supervisor) if self._supervisor and self._thread.is_alive() else set()

    def _own_host(self) -> str | None:
        """The host at which a process of its own listens on its port."""
        hosts = {host for host, port in self._listeners() if port == self.address.port}
        if hosts == {"::1"} and self.address.host == "127.0.0.1":
            return "localhost"
        return self.address.host if hosts else None

    @property
    def has_ended(self) -> bool:
        return not self._thread.is_alive()

    @property
    def is_listening(self) -> bool:
        return self._own_host() is not None

    def wait_until_ready(self, seconds: float, cancel: Event, may_refuse: float = math.inf) -> None:
        """Raises ServerDown, also once it has answered wrongly for `may_refuse` seconds.

        Nothing is asked of a listener that is not its own.
        """
        began, status, first_answer = time.monotonic(), None, 0.0
        answer: Future[int | None] | None = None
        while self._thread.is_alive() and not cancel.is_set() and time.monotonic() - began < seconds:
            if answer is None and (host := self._own_host()):
                self.address = self.address._replace(host=host)
                if not self.address.path:
                    return
                answer = _ask(self.address)
            with suppress(TimeoutError):
                if answer:
                    status, answer = answer.result(_POLL_SECONDS), None
                    first_answer = first_answer or time.monotonic()
                    self.refusing = time.monotonic() - first_answer
                    if means_ready(status, self.address.path):
                        return
                    if self.refusing > may_refuse:
                        seconds = round(time.monotonic() - began, 1)
            time.sleep(min(0.5, _POLL_SECONDS + (time.monotonic() - began) / 50))
        exited, why = self.has_ended or self.refusing > may_refuse, self._why_not_ready(seconds, status)
        self.stop()
        if fixed_port(self.server) not in (0, self.address.port):
            exited, why = False, f"{why}, and another process holds port {fixed_port(self.server)}"
        text = self._outcome.text if self._outcome else ""
        raise ServerDown(f"the server {self.server.name} {why}", text, exited)

    def _why_not_ready(self, seconds: float, status: int | None) -> str:
        port, ports = self.address.port, sorted({port for _, port in self._listeners()})
        if self._outcome:
            return f"did not start (exit {self._outcome.exit_code})"
        if port in ports:
            how = f"{self.address.path} gave {status or 'no answer'}"
        elif not is_free(port):
            how = "its port is held by a process that it did not start"
        else:
            how = f"it listens on port {ports[0]}, not on $PORT" if ports else "it does not listen on $PORT"
        return f"was not ready after {seconds:g} s ({how})"


def _ask(address: Address) -> Future[int | None]:
    """Asks on a thread, so that a slow answer delays neither the time limit nor a cancellation."""
    answer: Future[int | None] = Future()
    Thread(target=lambda: answer.set_result(status_at(address)), daemon=True).start()
    return answer
