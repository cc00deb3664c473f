"""Running many checks in one folder, as few runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

from featledger.model.errors import ServerDown
from featledger.model.text import plural
from featledger.process.temporary import temporary_folder
from featledger.servers.running import Servers
from featledger.testsuites.batch.groups import mergeable_groups
from featledger.testsuites.batch.merger import Group, Invocation, MergedRun
from featledger.testsuites.check import run_check
from featledger.testsuites.results import CheckResult
from featledger.testsuites.served import serving


def run_checks(
    checks: Sequence[Invocation],
    *,
    cwd: Path,
    root: Path,
    cancel: Event,
    on_output: Callable[[bytes], None] = lambda _: None,
    on_start: Callable[[Invocation | None, str], None] = lambda *_: None,
    env: Mapping[str, str] = {},
    merge: bool = True,
    servers: Servers | None = None,
) -> Iterator[tuple[Invocation, CheckResult]]:
    """Gives each check the result and the log that `run_check` would, merged runs first.

    `on_start` hears of each run: its check, or None for a merged run, and its command.
    """
    left = dict.fromkeys(checks)
    for group in mergeable_groups(left, cwd, servers) if merge else ():
        if not cancel.is_set():
            on_start(None, label(group))
            with temporary_folder() as folder:
                results = run_merged(
                    group, MergedRun(cwd, root, Path(folder, "log"), cancel, on_output, env), servers
                )
            for check, result in results.items():
                del left[check]
                yield check, result
    for check in left:
        if not cancel.is_set():
            on_start(check, check.command)
        result = run_check(
            check.command,
            cwd=cwd,
            root=root,
            timeout=check.timeout,
            log=check.log,
            cancel=cancel,
            on_output=on_output,
            env=env,
            artifacts=check.artifacts,
            servers=servers,
        )
        yield check, result


def run_merged(group: Group, how: MergedRun, servers: Servers | None = None) -> dict[Invocation, CheckResult]:
    """Runs one of the `mergeable_groups`. A check that it leaves out is still to run alone."""
    with suppress(ServerDown), serving(servers, how.cwd, *(check.command for check in group)) as urls:
        how = replace(how, env={**how.env, **urls}, reset=servers.reset_command if servers and urls else "")
        return next(iter(group.values())).merger.run(group, how)
    return {}


def label(group: Group) -> str:
    return f"{next(iter(group.values())).launcher} … ({plural(len(group), 'command')})"
