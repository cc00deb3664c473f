"""Giving checks the project's servers."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from featledger.model.config import URL_VARIABLE, Config
from featledger.model.errors import ServerDown
from featledger.model.runs import Cause, Verdict
from featledger.process.command import Outcome
from featledger.process.log import RunLog
from featledger.servers.address import fixed_port
from featledger.servers.running import START_SECONDS, Servers
from featledger.testsuites.results import CheckResult, Judgement

# Without our servers, a browser test or a request brings its own, on a port that the project has fixed.
_STARTS_OWN_SERVER = re.compile(r"\b(?:playwright|cypress|e2e)\b|(?:localhost|127\.0\.0\.1):\d")
_LEAST_START_SECONDS = 15.0


def servers_of(config: Config, root: Path, cancel: Event, env: Mapping[str, str] | None = None) -> Servers:
    """The servers for checks in this tree. None is started yet."""
    seconds = min(START_SECONDS, max(config.timeout, _LEAST_START_SECONDS))
    env = config.env if env is None else env
    # A fixed port, or a variable of the project's own, tells every check the address.
    is_known = any(map(fixed_port, config.server)) or any(URL_VARIABLE in v for v in config.env.values())

    def needed_by(command: str, cwd: Path) -> bool:
        from featledger.testsuites.server_need import can_need_servers

        return is_known or can_need_servers(root, command, cwd)

    return Servers(config.server, root, env, cancel, seconds=seconds, needed_by=needed_by)


def placeholders(config: Config) -> dict[str, str]:
    """Addresses that lead nowhere, for listing tests that read the variables as they load."""
    names = [URL_VARIABLE, *(server.variable for server in config.server)] if config.server else []
    return dict.fromkeys(names, "http://127.0.0.1:0")


@contextmanager
def serving(servers: Servers | None, cwd: Path, *commands: str) -> Iterator[dict[str, str]]:
    """The servers' variables while these commands run, if one can need them. Raises ServerDown."""
    if servers and any(servers.needed_by(command, cwd) for command in commands):
        with servers.serving() as variables:
            yield variables
    elif servers and any(map(_STARTS_OWN_SERVER.search, commands)):
        with servers.turn_at_fixed_ports():
            yield {}
    else:
        yield {}


def without_server(
    down: ServerDown, log: Path, cancel: Event, on_output: Callable[[bytes], None]
) -> CheckResult:
    """The result of a check whose server is down. The server's log stands for its own."""
    if cancel.is_set():
        RunLog(log)
        return CheckResult(Outcome(None, Verdict.CANCELLED, 0, ""), Judgement(Verdict.CANCELLED, "cancelled"))
    output = f"{down.log}\n[{down.summary}]\n".lstrip().encode(errors="replace")
    RunLog(log).add(output)
    on_output(output)
    judgement = Judgement(Verdict.ERROR, down.summary, down.reason, Cause.SERVER)
    return CheckResult(Outcome(1 if down.exited else None, None, 0.0, down.log), judgement)
