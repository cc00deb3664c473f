"""The one way to run a check: ask its runners for their reports, run it, and judge it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Event
from typing import NamedTuple

from featledger.process.command import Outcome, run_command
from featledger.shell.strict import strict
from featledger.testsuites.verdict import Judgement, judge


class CheckResult(NamedTuple):
    outcome: Outcome
    judgement: Judgement


def run_check(
    command: str,
    *,
    cwd: Path,
    root: Path,
    timeout: float,
    log: Path,
    cancel: Event,
    on_output: Callable[[bytes], None],
    env: Mapping[str, str] = {},
) -> CheckResult:
    """Runs a check in `cwd`. `root` is the project's, and tells its own modules from others'."""
    outcome = run_command(
        strict(command), cwd=cwd, timeout=timeout, log=log, cancel=cancel, on_output=on_output, env=env
    )
    return CheckResult(outcome, judge(command, outcome, root))
