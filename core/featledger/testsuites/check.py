"""The one way to run a check: ask its runners for their reports, run it, and judge it."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event

from featledger.model.errors import ServerDown
from featledger.model.runs import Cause, Verdict
from featledger.process.command import Outcome, run_command
from featledger.process.temporary import temporary_folder
from featledger.servers.running import Servers
from featledger.shell.strict import strict
from featledger.store.artifacts import ARTIFACTS_VARIABLE, keep_artifacts
from featledger.testsuites.folder import NoSuchFolder, meant_folder
from featledger.testsuites.junit import FOLDER_VARIABLE, junit_reports
from featledger.testsuites.reports import ask_for_reports, keep_reporters, read_reports
from featledger.testsuites.results import CheckResult, Judgement
from featledger.testsuites.served import serving, without_server
from featledger.testsuites.verdict import judge


def without_folder(error: NoSuchFolder) -> CheckResult:
    """The result of a check that has nowhere to run."""
    return CheckResult(Outcome(127, None, 0.0, ""), _cannot_run(str(error)))


def _cannot_run(why: str) -> Judgement:
    return Judgement(Verdict.ERROR, "cannot run", why, Cause.MACHINE)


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
    artifacts: Path | None = None,
    servers: Servers | None = None,
) -> CheckResult:
    """Runs a check in `cwd`. `root` is the project's, and tells its own modules from others'.

    What the check leaves in FEATLEDGER_ARTIFACTS is copied to `artifacts`, or else thrown away.
    """
    with temporary_folder() as name, ExitStack() as stack:
        try:
            urls = stack.enter_context(serving(servers, cwd, command))
        except ServerDown as down:
            return without_server(down, log, cancel, on_output)
        folder, env = name.resolve(), {**env, **urls}
        began = folder.stat().st_mtime  # by the clock that dates files
        (left := folder / "artifacts").mkdir()
        outcome = run_command(
            strict(keep_reporters(command, folder)),
            cwd=cwd,
            timeout=timeout,
            log=log,
            cancel=cancel,
            on_output=on_output,
            env=ask_for_reports(folder, env) | {FOLDER_VARIABLE: str(folder), ARTIFACTS_VARIABLE: str(left)},
        )
        keep_artifacts(left, artifacts)
        reports = read_reports(folder) or junit_reports(command, folder, cwd, began)
        judgement = judge(command, outcome, root, reports)
        # Only for the reader: a server's words never decide a verdict.
        if servers and urls and outcome.exit_code != 0 and (printed := servers.recent_output):
            on_output(printed)
            with suppress(OSError), log.open("ab") as file:
                file.write(printed)
    failed_plainly = judgement.verdict is Verdict.FAIL and not judgement.tests
    if failed_plainly and cwd == root and (hint := meant_folder(root, command, outcome.text)):
        judgement = _cannot_run(hint)
    return CheckResult(outcome, judgement)
