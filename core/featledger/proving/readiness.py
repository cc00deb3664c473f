"""The one trial of a project's test runners before anything else, and setting up what they lack."""

from pathlib import Path
from threading import Event
from typing import NamedTuple

from featledger.gate.checks import Listener
from featledger.gate.dry_run import try_command
from featledger.gate.transaction import require_writable
from featledger.model.runs import Verdict
from featledger.process.command import run_command
from featledger.process.temporary import temporary_folder
from featledger.project import Project
from featledger.source.trees import Sources
from featledger.testsuites.suite import Suite


class Readiness(NamedTuple):
    ok: bool
    launcher: str = ""  # how the commands start
    message: str = ""  # what is wrong. With `ok`, it is about a part of the tests
    setup_command: str = ""  # to offer; it runs only on consent


def try_runner(
    project: Project, *, listener: Listener | None = None, cancel: Event | None = None
) -> Readiness:
    """Tries the project's runner. A `Suite` made afterwards uses the way that worked."""
    suite = Suite(Sources(project, config := project.read_config()))
    if not suite.files:
        return Readiness(False, message="Found no tests in this project.")
    file = suite.files[0]
    result = try_command(project, suite.command(file.cases[:1]), listener=listener, cancel=cancel)
    if result.verdict in (Verdict.ERROR, Verdict.TIMEOUT, Verdict.CANCELLED):
        return Readiness(False, file.launch, f"The tests cannot run: {result.reason}.", config.setup)
    return Readiness(True, file.launch)


def run_setup(
    project: Project, command: str, *, listener: Listener | None = None, cancel: Event | None = None
) -> Readiness:
    """Runs the `setup_command` that a person agreed to, and tries the runner again."""
    require_writable(project)
    config, listener = project.read_config(), listener or Listener()
    with temporary_folder() as logs:
        run_command(
            command,
            cwd=project.root,
            timeout=config.timeout,
            log=Path(logs, "log"),
            cancel=cancel or Event(),
            on_output=listener.output,
            env=config.env,
        )
    return try_runner(project, listener=listener, cancel=cancel)
