"""The servers of one tree, started when first needed."""

import math
import re
import shlex
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from threading import Condition, Event
from typing import Self

from featledger.model.config import URL_VARIABLE, Server
from featledger.model.errors import ServerDown
from featledger.process.command import run_command
from featledger.process.temporary import temporary_folder
from featledger.servers.address import Address, choose_address, fixed_port
from featledger.servers.process import ServerProcess
from featledger.servers.turns import turn_at_fixed_ports

START_SECONDS = 120.0
_REFERENCE = re.compile(rf"\$(?:({URL_VARIABLE}\w*)|\{{({URL_VARIABLE}\w*)\}})")
# For a start on damaged code. The other tree's start may have had a warm cache, so it says less.
_SPARE_SECONDS, _SPARE_BESIDE_RIVAL, _SPARE_TO_REFUSE = 5, 20, 0.5


class Servers:
    """Starts the servers in order on first use, and ends them on `close`. It is thread-safe.

    A start that failed is not tried again until `close` or `outdate`.
    """

    def __init__(
        self,
        configs: Sequence[Server],
        root: Path,
        env: Mapping[str, str],
        cancel: Event,
        *,
        seconds: float = START_SECONDS,  # for a start or a reset, unless the server has a limit of its own
        needed_by: Callable[[str, Path], bool] = lambda command, cwd: True,
    ) -> None:
        self.configs, self.cancel = tuple(configs), cancel
        self._root, self._env, self._seconds, self._needed_by = root, env, seconds, needed_by
        self.down: ServerDown | None = None
        self.rival: Servers | None = None  # another tree's, which is stopped if it holds a fixed port
        # Puts a proxy before a server from its next start, and gives the address that the others get.
        self.front: Callable[[str, Address], AbstractContextManager[Address]] | None = None
        self._fronts: dict[str, Address] = {}
        self._processes: list[ServerProcess] = []
        self._cleanup, self._turn = ExitStack(), Condition()
        self._needs: dict[tuple[str, Path], bool] = {}
        self._logs = Path()
        self._addresses: list[Address] = []
        self._users = 0
        self.on_damaged_code = False  # it may never answer, so a start gets little more than a good one took
        self._slowest_start = self._longest_refusal = 0.0
        self._outdated = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def needed_by(self, command: str, cwd: Path) -> bool:
        if self.configs and (command, cwd) not in (needs := self._needs):
            needs[command, cwd] = self._needed_by(command, cwd)
        return bool(self.configs) and self._needs.get((command, cwd), True)

    @property
    def ports(self) -> set[int]:
        return {each.address.port for each in self._processes} | {each.port for each in self._fronts.values()}

    @property
    def sites(self) -> dict[str, Address]:
        """By name, the running ones that speak HTTP: the first, and those that have a `ready` path."""
        return {
            each.server.name: each.address
            for index, each in enumerate(self._processes)
            if each.address.path or (index, each.address.scheme) == (0, "http")
        }

    @property
    def has_ended(self) -> bool:
        return any(each.has_ended for each in self._processes)

    @property
    def dead_ends(self) -> dict[str, str]:
        """The variables as the last start had them, for a check that is to run although it failed."""
        return self._variables(self._addresses)

    @property
    def has_reset(self) -> bool:
        return any(server.reset for server in self.configs)

    @property
    def has_fixed_port(self) -> bool:
        return any(map(fixed_port, self.configs))

    @property
    def recent_output(self) -> bytes:
        """The end of what each has printed since the check began, under a heading."""
        return b"".join(
            f"\n[the server {each.server.name} printed meanwhile]\n".encode() + each.recent
            for each in self._processes
            if each.recent.strip()
        )

    def environment(self) -> dict[str, str]:
        """The variables that lead to the servers, which are running and ready by then. Raises ServerDown."""
        with self._turn:
            if self._outdated or not all(each.is_listening for each in self._processes):
                self.close()
            if self.down:
                raise self.down
            if self.configs and not self._processes:
                self._start()
            return self._variables([each.address for each in self._processes])

    @contextmanager
    def serving(self) -> Iterator[dict[str, str]]:
        """The environment for one check, after a reset. Where there is a reset, checks take turns."""
        with self._turn:
            self._turn.wait_for(lambda: not (self._users and self.has_reset))
            variables = self.reset()
            for each in () if self._users else self._processes:
                each.recent = b""
            self._users += 1
        try:
            yield variables
        finally:
            with self._turn:
                self._users -= 1
                self._turn.notify_all()

    def reset(self) -> dict[str, str]:
        """Runs each server's `reset`, and returns the environment. Raises ServerDown."""
        with self._turn:
            variables = self.environment()
            direct = self._variables([each.address for each in self._processes], fronted=False)
            for each in (each for each in self._processes if each.server.reset):
                outcome = run_command(
                    each.server.reset,
                    cwd=self._root,
                    timeout=each.server.timeout or self._seconds,
                    log=self._logs / "reset.log",
                    cancel=self.cancel,
                    on_output=lambda _: None,
                    env={**self._env, **direct, "PORT": str(each.address.port)},
                )
                if outcome.exit_code != 0:
                    how = "timed out" if outcome.stopped else f"failed with exit {outcome.exit_code}"
                    raise ServerDown(f"the reset of the server {each.server.name} {how}", outcome.text)
            return variables

    @property
    def reset_command(self) -> str:
        """What `reset` runs, as shell text for a merged run that has the servers' environment."""
        return " && ".join(
            f"(cd {shlex.quote(str(self._root))} && PORT={each.address.port} "
            f"bash -o pipefail -c {shlex.quote(each.server.reset)})"
            for each in self._processes
            if each.server.reset
        )

    def turn_at_fixed_ports(self) -> AbstractContextManager[None]:
        """A scratch checkout's turn is that of the tree which it was made from."""
        return turn_at_fixed_ports((self.rival or self)._root, self.cancel)

    def outdate(self) -> None:
        """Says that the code changed, so that the next use starts the servers afresh."""
        self._outdated, self._needs = True, {}

    def close(self) -> None:
        """Ends the servers, last first, once no check uses them. A later use starts them again."""
        with self._turn:
            self._turn.wait_for(lambda: not self._users)
            self._outdated, self.down, self._processes = False, None, []
            self._needs = {}
            self._cleanup.close()

    def _start(self) -> None:
        if self.rival and self.has_fixed_port:
            self.rival.close()
        if self.has_fixed_port:
            self._cleanup.enter_context(self.turn_at_fixed_ports())
        taken: set[int] = set()
        self._addresses = addresses = [choose_address(server, taken) for server in self.configs]
        self._logs = self._cleanup.enter_context(temporary_folder())
        self._fronts = {
            server.name: self._cleanup.enter_context(self.front(server.name, address))
            for server, address in zip(self.configs, addresses, strict=True)
            if self.front and address.scheme == "http"
        }
        started, began = [], time.monotonic()
        try:
            for index, server in enumerate(self.configs):
                env = {**self._env, **self._variables(addresses)}
                each = ServerProcess(server, addresses[index], self._root, env, self._logs / f"{index}.log")
                self._cleanup.callback(each.stop)
                each.wait_until_ready(self._time_for(server), self.cancel, self._may_refuse)
                addresses[index] = each.address
                started.append(each)
        except BaseException as error:
            self._cleanup.close()
            self.down = error if isinstance(error, ServerDown) and not self.cancel.is_set() else None
            raise
        self._processes = started
        self._slowest_start = max(self._slowest_start, time.monotonic() - began)
        self._longest_refusal = max(self._longest_refusal, *(each.refusing for each in started))

    @property
    def _may_refuse(self) -> float:
        is_known = self._slowest_start and self.on_damaged_code
        return _SPARE_TO_REFUSE + 3 * self._longest_refusal if is_known else math.inf

    def _time_for(self, server: Server) -> float:
        limit = server.timeout or self._seconds
        known = self._slowest_start or (self.rival._slowest_start if self.rival else 0)
        spare = _SPARE_SECONDS if self._slowest_start else _SPARE_BESIDE_RIVAL
        return min(limit, spare + 3 * known) if known and self.on_damaged_code else limit

    def _variables(self, addresses: Sequence[Address], fronted: bool = True) -> dict[str, str]:
        """The servers' URLs, and those of the project's variables that refer to one."""
        fronts = self._fronts if fronted else {}
        addresses = [fronts.get(one.name, each) for one, each in zip(self.configs, addresses, strict=True)]
        urls = {server.variable: each.url for server, each in zip(self.configs, addresses, strict=True)}
        urls |= {URL_VARIABLE: addresses[0].url} if addresses else {}
        return {
            name: _REFERENCE.sub(lambda found: urls.get(found[1] or found[2], found[0]), value)
            for name, value in self._env.items()
            if urls and _REFERENCE.search(value)
        } | urls
