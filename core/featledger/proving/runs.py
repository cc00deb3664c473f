"""Running matches on today's code. None of it goes on record."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

from featledger.controls.other_code import Check
from featledger.gate.listener import Listener
from featledger.model.config import Config
from featledger.model.runs import MERGED_RUN
from featledger.process.temporary import temporary_folder
from featledger.project import Project
from featledger.store.artifacts import artifacts_of
from featledger.store.runs import log_name
from featledger.testsuites.batch.merger import Invocation
from featledger.testsuites.batch.run import run_checks
from featledger.testsuites.cases import HOLE, Case, by_file
from featledger.testsuites.check import without_folder
from featledger.testsuites.folder import NoSuchFolder
from featledger.testsuites.results import CheckResult, Status, TestResult
from featledger.testsuites.served import servers_of
from featledger.testsuites.suite import Suite


def run_each(
    project: Project, config: Config, checks: Iterable[Check], listener: Listener, cancel: Event
) -> Iterator[tuple[Check, CheckResult]]:
    """Gives each check the result that it has by itself. Checks with the same command share a run."""
    alike: dict[Path, dict[tuple[str, float], list[Check]]] = defaultdict(lambda: defaultdict(list))
    for check in checks:
        try:
            alike[check.folder(project, project.root)][check.command, check.timeout].append(check)
        except NoSuchFolder as error:
            yield check, without_folder(error)

    def run_in(cwd: Path, logs: Path) -> Iterator[tuple[Check, CheckResult]]:
        members = {
            Invocation(*key, logs / str(at), _new_artifacts(project)): same
            for at, (key, same) in enumerate(alike[cwd].items())
        }
        for each, result in run_checks(
            list(members),
            cwd=cwd,
            root=project.root,
            cancel=cancel,
            on_output=listener.output,
            on_start=lambda one, command: listener.started(
                members[one][0].id if one else MERGED_RUN, command
            ),
            env=config.env,
            servers=servers,
        ):
            if each.artifacts and each.artifacts.exists():
                result = result._replace(judgement=replace(result.judgement, artifacts=each.artifacts))
                with project.store.reading() as db:
                    project.runs(db).prune_artifacts()
            yield from ((check, result) for check in members[each])

    with servers_of(config, project.root, cancel) as servers:
        for cwd in alike:
            with temporary_folder() as logs:
                yield from run_in(cwd, logs)


def _new_artifacts(project: Project) -> Path | None:
    return None if project.store.read_only else artifacts_of(project.store.logs / log_name())


def shared_checks(suite: Suite, cases: Iterable[Case], timeout: float) -> list[Check]:
    """One check for each way of running, over the whole files of these tests."""
    groups: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for file in by_file(cases):
        groups[file.folder, file.launch] += file.cases
    return [Check(MERGED_RUN, suite.command(group), timeout, cwd=None) for group in groups.values()]


def failures(cases: Iterable[Case], tests: Sequence[TestResult]) -> dict[Case, TestResult]:
    """Those of the cases that a runner's report shows as failed."""
    failed = [test for test in tests if test.status in (Status.FAILED, Status.ERROR)]
    return {case: test for case in cases for test in failed if _is_result_of(test, case)}


def passes(cases: Iterable[Case], tests: Sequence[TestResult]) -> list[Case]:
    """Those of the cases that a runner's report shows as passed, and in no other way."""
    return [
        case
        for case in cases
        if {test.status for test in tests if _is_result_of(test, case)} == {Status.PASSED}
    ]


def _is_result_of(test: TestResult, case: Case) -> bool:
    if Path(test.file).suffix == Path(case.file.name).suffix and not test.file.endswith(case.file.local):
        return False
    if not test.id:  # its file did not load
        return test.file.endswith(case.file.local)
    path = r"\W+".join(".*".join(map(re.escape, part.split(HOLE))) for part in case.path)
    return re.search(rf"(?<!\w){path}(?:[\[/ (].*)?$", test.id, re.DOTALL) is not None
