"""Run one command to its end, its time limit or its cancellation."""

import os
import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from featledger.model.runs import Verdict
from featledger.model.secrets import learn_env_files, learn_variables
from featledger.process import supervisor
from featledger.process.borrowed import borrowed_around
from featledger.process.environment import command_environment
from featledger.process.log import RunLog

_POLL_SECONDS = 0.05
_READ_BYTES = 64 * 1024


@dataclass(frozen=True, slots=True)
class Outcome:
    exit_code: int | None  # None when it was stopped; 128 + N after signal N; 127 when it could not start
    stopped: Verdict | None  # TIMEOUT or CANCELLED
    seconds: float
    text: str  # not masked; without escapes; of a long output, the start and the end


def run_command(
    command: str,
    *,
    cwd: Path,
    timeout: float,
    log: Path,
    cancel: threading.Event,
    on_output: Callable[[bytes], None],
    env: Mapping[str, str] = {},
    on_start: Callable[[int], None] = lambda supervisor_pid: None,
    as_written: bool = False,
) -> Outcome:
    """Runs a shell command to its end. However this returns or raises, no process that it started is left.

    In a job's worktree, paths into the person's tree lead there: in the command too, unless `as_written`.
    """
    began = time.monotonic()
    kept = RunLog(log)
    learn_variables(env)
    learn_env_files(cwd)

    def emit(chunk: bytes) -> None:
        kept.add(chunk)
        if chunk:
            on_output(chunk)

    def outcome(exit_code: int | None, stopped: Verdict | None = None) -> Outcome:
        return Outcome(exit_code, stopped, time.monotonic() - began, kept.text())

    if cancel.is_set():
        return outcome(None, Verdict.CANCELLED)
    try:
        process = _start(command, cwd, env, as_written)
    except (OSError, ValueError) as error:
        emit(f"Could not start the command: {error}\n".encode(errors="replace"))
        return outcome(supervisor.CANNOT_RUN)
    try:
        on_start(process.pid)
        stopped = _follow(process, began + timeout, cancel, emit)
    finally:
        for pipe in filter(None, (process.stdin, process.stdout)):
            pipe.close()
        exit_code = process.wait()
        kept.save()
    # A command that finished just before we asked it to stop keeps its own result.
    return outcome(exit_code) if exit_code >= 0 else outcome(None, stopped or Verdict.CANCELLED)


def _start(command: str, cwd: Path, env: Mapping[str, str], as_written: bool) -> subprocess.Popen[bytes]:
    ours = {"PAGER": "cat", "GIT_PAGER": "cat", supervisor.RUN_VARIABLE: os.urandom(8).hex()}
    variables = {"TERM": "xterm-256color", **command_environment({**ours, **env})}
    if borrowed := borrowed_around(cwd):
        command, variables = (
            command if as_written else borrowed.command(command),
            borrowed.environment(variables),
        )
    # Isolated, the supervisor can import nothing from the project, but must be told where psutil is.
    psutil = find_spec("psutil")
    libraries = [Path(psutil.origin).parents[1]] if psutil and psutil.origin else []
    return subprocess.Popen(
        [sys.executable, "-I", "-S", supervisor.__file__, command, *libraries],
        cwd=cwd,
        env=variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def _follow(
    process: subprocess.Popen[bytes], deadline: float, cancel: threading.Event, emit: Callable[[bytes], None]
) -> Verdict | None:
    """Pass output on until the supervisor exits, and say why we told it to stop, if we did."""
    assert process.stdin and process.stdout
    stopped = None
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while True:
            if not selector.select(_POLL_SECONDS):
                emit(b"")
            elif chunk := os.read(process.stdout.fileno(), _READ_BYTES):
                emit(chunk)
            else:
                return stopped
            if stopped is None and (cancel.is_set() or time.monotonic() >= deadline):
                stopped = Verdict.CANCELLED if cancel.is_set() else Verdict.TIMEOUT
                process.stdin.close()
