"""Merging the commands of jest or vitest. They isolate each file, so no two commands of a run share one."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from featledger.model.runs import Verdict
from featledger.model.text import one_line
from featledger.process.command import Outcome
from featledger.process.log import RunLog
from featledger.process.temporary import temporary_folder
from featledger.testsuites.batch.merger import Group, Invocation, MergedRun, Merger, PlainCommand
from featledger.testsuites.check import run_check
from featledger.testsuites.results import CheckResult, RunnerReport, Status, TestResult
from featledger.testsuites.verdict import judge

MANAGER = r"(?:npx (?:--no-install |--no |--yes |-y )?|pnpm (?:exec )?|yarn )?(?:[\w./-]*/)?"
_SCRIPT = re.compile(r"(?:npm (?:run )?test --|pnpm (?:run )?test|yarn test)(?= )")
TARGET = re.compile(r"(?:\./)?\w[\w./@-]*\.[cm]?[jt]sx?")
_SETTINGS_FILE = re.compile(r"(?:jest|vitest|vite)\.(?:config|workspace|projects)\.")
# Settings by which files share a process, a server or a result, and ways to take settings from elsewhere.
_SHARING = re.compile(
    r"isolate|single(?:Fork|Thread)|global(?:Setup|Teardown)|threshold|bail|runner|projects|workspace|browser"
    r"""|mergeConfig|preset\W++(?!ts-jest)|(?:from|require|import)\W{0,2}["']\.""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class JestMerger(Merger):
    calls: tuple[str, ...]  # the ways to write the runner's name; the first that fits is taken
    options: str
    ignores_case: bool = False
    pattern_flags = ("-t", "--testNamePattern")
    isolates_only_files = True

    def launcher(self, command: str, folder: Path) -> str | None:
        if script := _SCRIPT.match(command):
            return script[0] if _test_script(folder) in self.calls else None
        start = re.match(rf"{MANAGER}(?:{'|'.join(self.calls)})(?= )", command)
        return start[0] if start else None

    def target(self, word: str) -> str | None:
        return word if TARGET.fullmatch(word) else None

    def isolates(self, folder: Path) -> bool:
        return not _SHARING.search(_settings(folder))

    def run(self, group: Group, how: MergedRun) -> dict[Invocation, CheckResult]:
        """Gives only passes: a failure may come from another file that ran at the same time."""
        first = next(iter(group.values()))
        cwd = (how.cwd / first.folder).resolve()
        with temporary_folder() as left:
            outcome, whole = run_check(
                f"{first.launcher} {shlex.join(merged_arguments(list(group.values())))}",
                cwd=cwd,
                root=how.root,
                timeout=max(check.timeout for check in group),
                log=how.log,
                cancel=how.cancel,
                on_output=how.on_output,
                env=how.env,
                artifacts=left,
            )
            if os.listdir(left):  # nothing tells which command left them
                return {}
        faults = [test for test in whole.tests if test.status in (Status.FAILED, Status.ERROR)]
        if (
            outcome.stopped
            or bool(outcome.exit_code) != bool(faults)
            or not all(test.file for test in faults)
        ):
            return {}
        results = {}
        for check, plain in group.items():
            if outcome.seconds < check.timeout and (tests := self._own(plain, cwd, whole.tests)):
                report = RunnerReport(
                    self.calls[0].split()[0], merged_arguments([plain]), str(cwd), tests, True
                )
                lines = [f"{test.status}  {one_line(test.id)}\n" for test in tests]
                text = f"{''.join(lines)}\nThese ran in one run with other files' tests.\n"
                own = Outcome(0, None, outcome.seconds / len(group), text)
                judgement = judge(check.command, own, how.root, [report])
                if judgement.verdict is Verdict.PASS:
                    RunLog(check.log).add(text.encode(errors="replace"))
                    results[check] = CheckResult(own, judgement)
        return results

    def _own(self, plain: PlainCommand, cwd: Path, tests: Sequence[TestResult]) -> tuple[TestResult, ...]:
        """The tests of the command's files, unless another command's pattern made one of them run."""
        # To both runners a file's name is a filter, which may select other files too.
        files = re.compile("|".join(target.removeprefix("./") for target in plain.targets), re.IGNORECASE)
        titles = re.compile(plain.pattern or "", re.IGNORECASE if self.ignores_case else 0)
        own = tuple(test for test in tests if files.search(test.file))
        named = {os.path.realpath(cwd / target) for target in plain.targets}
        passed = {os.path.realpath(test.file) for test in own if test.status is Status.PASSED}
        is_exact = all(test.status is Status.SKIPPED or titles.search(test.id) for test in own)
        return own if is_exact and named <= passed else ()


def merged_arguments(plains: Sequence[PlainCommand], flag: str = "-t") -> tuple[str, ...]:
    patterns = list(dict.fromkeys(plain.pattern for plain in plains if plain.pattern))
    pattern = "|".join(f"(?:{each})" for each in patterns) if len(patterns) > 1 else "".join(patterns)
    targets = dict.fromkeys(target for plain in plains for target in plain.targets)
    return (*targets, *((flag, pattern) if pattern else ()), *plains[0].options)


def _test_script(folder: Path) -> object:
    """What `npm test` runs, unless other scripts run with it."""
    try:
        scripts = json.loads((folder / "package.json").read_bytes())["scripts"]
        return None if "pretest" in scripts or "posttest" in scripts else scripts["test"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def _settings(folder: Path) -> str:
    """The text of the runners' settings in a folder and above it, up to the repository's top."""
    texts = []
    for each in (folder, *folder.parents):
        with suppress(OSError):
            names = filter(_SETTINGS_FILE.match, os.listdir(each))
            texts += [f"{name}\n{(each / name).read_text(errors='replace')}" for name in names]
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            texts.append(json.dumps(json.loads((each / "package.json").read_bytes())["jest"]))
        if os.path.exists(each / ".git"):
            break
    return "\n".join(texts)
