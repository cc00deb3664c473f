"""Trying a command before it is bound: it runs and is judged, and nothing is recorded or changed."""

from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from featledger.gate.checks import Listener
from featledger.gate.transaction import require_writable
from featledger.model.errors import UsageError
from featledger.model.runs import Result
from featledger.model.text import shorten
from featledger.project import Project
from featledger.shell.prose import is_command
from featledger.testsuites.check import run_check

TRIAL = "try"  # the id and key of its result


def try_command(
    project: Project, command: str, *, listener: Listener | None = None, cancel: Event | None = None
) -> Result:
    require_writable(project)
    command, listener = command.strip(), listener or Listener()
    if not command or not is_command(command, named=True):
        raise UsageError(
            f'"{shorten(command, 60)}" reads as prose, which is never run. '
            "If it is a command, wrap it: bash -c '...'"
        )
    timeout = project.read_config().timeout
    listener.started(TRIAL, command)
    with TemporaryDirectory(prefix="featledger-") as folder:
        outcome, judgement = run_check(
            command,
            cwd=project.root,
            root=project.root,
            timeout=timeout,
            log=Path(folder, "log"),
            cancel=cancel or Event(),
            on_output=listener.output,
        )
    result = Result(
        TRIAL, TRIAL, judgement.verdict, judgement.summary, seconds=outcome.seconds, reason=judgement.reason
    )
    listener.finished(result)
    return result
