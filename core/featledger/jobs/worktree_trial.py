"""Before the first turn: whether the checks that pass in the person's tree pass in the fresh worktree too.

Nothing is recorded, so that what the worktree lacks never counts against an item.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from threading import Event

from featledger.controls.other_code import Check
from featledger.git.scratch.lending import INCLUDE_NAME
from featledger.jobs import commits
from featledger.model.config import CONFIG_NAME
from featledger.model.items import State
from featledger.model.runs import PROJECT_CHECK, Verdict, with_reason
from featledger.model.secrets import mask
from featledger.model.text import name_some, shorten
from featledger.process.borrowed import borrowed_at
from featledger.process.temporary import temporary_folder
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.testsuites.batch.merger import Invocation
from featledger.testsuites.batch.run import run_checks
from featledger.testsuites.check import without_folder
from featledger.testsuites.folder import NoSuchFolder
from featledger.testsuites.results import CheckResult
from featledger.testsuites.served import servers_of


def compare_with_home(tree: Project, home: Project, cancel: Event) -> str | None:
    """Says what the worktree lacks, if a check fails only there. The caller looks at `cancel` afterwards."""
    snapshot = take_snapshot(tree)
    config = snapshot.config
    checks = [Check(PROJECT_CHECK, config.check, config.timeout, None)] if config.check else []
    checks += [
        Check(entry.id, entry.item.command, entry.item.timeout or config.timeout, entry.item.cwd)
        for entry in snapshot.entries
        if entry.state is State.PASSING and entry.item.command and entry.accepted
    ]
    failed = list(_failures(tree, checks, cancel))
    at_home = _failures(home, failed, cancel)
    # Once more, so that a flaky check stops no job.
    only_here = _failures(tree, [check for check in failed if check not in at_home], cancel)
    if not only_here or cancel.is_set():
        return None
    ids = name_some(["the project check" if each.cwd is None else each.id for each in only_here], 3)
    outcome, judgement = next(iter(only_here.values()))
    line = shorten(mask(with_reason(judgement.summary, judgement.reason)), 200).rstrip(".")
    return (
        f"No turn was taken, since what passes in your tree fails in a fresh worktree: {ids} ({line}). "
        f"{_what_is_missing(tree, home, outcome.text + ' '.join(each.command for each in only_here))}"
    )


def _failures(project: Project, checks: Sequence[Check], cancel: Event) -> dict[Check, CheckResult]:
    if not checks:
        return {}
    config, root = project.read_config(), project.root
    results: dict[Check, CheckResult] = {}
    alike: dict[Path, dict[Invocation, list[Check]]] = defaultdict(lambda: defaultdict(list))
    with temporary_folder() as logs, servers_of(config, root, cancel) as servers:
        for check in checks:
            try:
                folder = check.folder(project, root)
            except NoSuchFolder as error:
                results[check] = without_folder(error)
            else:
                alike[folder][Invocation(check.command, check.timeout, logs / "log")].append(check)
        for folder, group in alike.items():
            for run, result in run_checks(
                list(group), cwd=folder, root=root, cancel=cancel, env=config.env, servers=servers
            ):
                results |= dict.fromkeys(group[run], result)
    return {check: results[check] for check in checks if not _passed(check, results[check])}


def _passed(check: Check, result: CheckResult) -> bool:
    outcome, judgement = result
    return outcome.exit_code == 0 if check.cwd is None else judgement.verdict is Verdict.PASS


def _what_is_missing(tree: Project, home: Project, output: str) -> str:
    """Names what the two trees differ in. Where the failure mentions some of that, only those."""
    borrowed = borrowed_at(tree.root)
    ignored = [name for name in (borrowed.lacking if borrowed else ()) if not (tree.root / name).exists()]
    ours = tree.root
    uncommitted = [
        name for name, held in commits.changed_code(home).items() if commits.hash_of(ours / name) != held
    ]
    named = {name for name in (*ignored, *uncommitted) if Path(name).name in output}
    ignored, uncommitted = (
        [name for name in names if name in named or not named] for names in (ignored, uncommitted)
    )
    said = []
    if uncommitted:
        said.append(
            f"It lacks your uncommitted changes to {name_some(uncommitted)}: commit what the check needs."
        )
    if ignored:
        said.append(
            f"It lacks {name_some(ignored)}, which git ignores: name that in {INCLUDE_NAME}, "
            f"or have `setup` in {CONFIG_NAME} make it."
        )
    return " ".join(said) or (
        "It has every file of yours, so the check may need the tree's place, such as a folder beside it. "
        f"Have `setup` in {CONFIG_NAME} provide that, or use --no-worktree."
    )
