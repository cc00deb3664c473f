"""Trying a command before it is bound: it runs and is judged, and nothing is recorded or changed."""

from pathlib import Path
from threading import Event

from featledger.gate.listener import Listener
from featledger.gate.transaction import require_writable
from featledger.model.errors import UsageError
from featledger.model.runs import Result
from featledger.model.text import shorten
from featledger.process.temporary import temporary_folder
from featledger.project import Project
from featledger.shell.doubt import may_be_command
from featledger.shell.prose import is_command
from featledger.testsuites.check import run_check
from featledger.testsuites.folder import NoSuchFolder, check_folder
from featledger.testsuites.served import servers_of

TRIAL = "try"  # the id and key of its result


def try_command(
    project: Project,
    command: str,
    *,
    cwd: str = "",
    listener: Listener | None = None,
    cancel: Event | None = None,
) -> Result:
    require_writable(project)
    command, listener = command.strip(), listener or Listener()
    if not command or not (is_command(command, named=True) or may_be_command(command, named=True)):
        raise UsageError(
            f'"{shorten(command, 60)}" reads as prose, which is never run. '
            "If it is a command, wrap it: bash -c '...'"
        )
    config = project.read_config()
    try:
        folder = check_folder(project.root, project.home, command, cwd)
    except NoSuchFolder as error:
        raise UsageError(f"The command cannot be tried: {error}.") from error
    listener.started(TRIAL, command)
    cancel = cancel or Event()
    with temporary_folder() as logs, servers_of(config, project.root, cancel) as servers:
        outcome, judgement = run_check(
            command,
            cwd=folder,
            root=project.root,
            timeout=config.timeout,
            log=Path(logs, "log"),
            cancel=cancel,
            on_output=listener.output,
            env=config.env,
            servers=servers,
        )
    result = Result(
        TRIAL, TRIAL, judgement.verdict, judgement.summary, seconds=outcome.seconds, reason=judgement.reason
    )
    listener.finished(result)
    return result
