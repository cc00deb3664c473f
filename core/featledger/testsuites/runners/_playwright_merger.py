"""Merging Playwright's commands, so that they share its start and its browser.

Each test has a browser context of its own. reporters/playwright_merged.cjs does the rest inside the run: it
tells each test's command, and between two commands it resets the servers and changes the artifacts' folder.
"""

import json
import os
import re
import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from featledger.model.runs import Verdict
from featledger.model.text import one_line
from featledger.process.cancel import CancelToken
from featledger.process.command import Outcome
from featledger.process.log import RunLog
from featledger.process.temporary import temporary_folder
from featledger.source.functions import functions_around
from featledger.source.trees import parse_text, read_source
from featledger.store.artifacts import keep_artifacts
from featledger.testsuites.batch.merger import Group, Invocation, MergedRun, Merger, PlainCommand
from featledger.testsuites.check import run_check
from featledger.testsuites.results import CheckResult, RunnerReport, Status, TestResult
from featledger.testsuites.runners._jest_merger import MANAGER, TARGET, merged_arguments
from featledger.testsuites.verdict import judge

_PLAN_VARIABLE = "FEATLEDGER_MERGED_PLAYWRIGHT"
# Settings that act once for a whole run, and ways to take settings from elsewhere.
_SHARING = re.compile(
    r"global(?:Setup|Teardown|Timeout)|dependencies|teardown|maxFailures|shard|FEATLEDGER_ARTIFACTS"
    r"""|(?:from|require|import)\W{0,2}["']\."""
)
_CHANGING = re.compile(r"Date|random|uuid|unique|faker|\bnew |= *(?:\[\s*\]|\{\s*\})", re.IGNORECASE)


class PlaywrightMerger(Merger):
    options = r"--(?:reporter=(?:list|line|dot)|project=[\w-]+|workers=1|quiet)"
    pattern_flags = ("-g", "--grep")
    isolates_only_files = resets = True

    def launcher(self, command: str, folder: Path) -> str | None:
        start = re.match(rf"{MANAGER}playwright test(?= )", command)
        return start[0] if start else None

    def target(self, word: str) -> str | None:
        return word if TARGET.fullmatch(word) else None

    def isolates(self, folder: Path) -> bool:
        return not any(_SHARING.search(read_source(file)) for file in folder.glob("playwright.config.*"))

    def may_share(self, file: Path) -> bool:
        """Whether its tests have nothing in common but functions and constants."""
        text = read_source(file)
        source = parse_text(file.name, text)
        if source is None or re.search(r"\b(?:beforeAll|afterAll|serial|configure)\b", text):
            return False
        for kind in ("lexical_declaration", "variable_declaration"):
            for each in source.nodes(kind):
                calls = (function.ancestors()[1].text() for function in functions_around(each))
                is_shared = all(re.match(r"(?:test\.)?describe\b", call) for call in calls)
                value = each.text().partition("=>")[0]
                if is_shared and (not value.startswith("const") or _CHANGING.search(value)):
                    return False
        return True

    def run(self, group: Group, how: MergedRun) -> dict[Invocation, CheckResult]:
        """Gives only passes: a failure may come from another command's tests."""
        plains = list(group.values())
        cwd, began = (how.cwd / plains[0].folder).resolve(), time.time()
        limit = min(check.timeout for check in group)
        with temporary_folder() as folder:
            plan = {"reset": how.reset, "commands": list(map(_selection, plains))}
            (folder / "plan.json").write_text(json.dumps(plan))

            def is_overdue() -> bool:
                with suppress(OSError):
                    return time.time() - (folder / "current").stat().st_mtime > limit
                return time.time() - began > limit

            outcome, whole = run_check(
                f"{plains[0].launcher} {shlex.join(_arguments(plains, bool(how.reset)))}",
                cwd=cwd,
                root=how.root,
                timeout=sum(check.timeout for check in group),
                log=how.log,
                cancel=CancelToken(how.cancel, is_overdue),
                on_output=how.on_output,
                env={**how.env, _PLAN_VARIABLE: str(folder)},
            )
            statuses = {test.status for test in whole.tests}
            is_whole = Status.ERROR not in statuses and bool(outcome.exit_code) == (Status.FAILED in statuses)
            if outcome.stopped or not is_whole:
                return {}
            results = {}
            for number, (check, plain) in enumerate(group.items()):
                tests = tuple(_own(folder, number, whole.tests))
                named = {os.path.realpath(cwd / target) for target in plain.targets}
                if not named <= {os.path.realpath(test.file) for test in tests}:
                    continue
                report = RunnerReport("playwright", ("test", *_arguments([plain])), str(cwd), tests, True)
                lines = [f"{test.status}  {one_line(test.id)}\n" for test in tests]
                text = f"{''.join(lines)}\nThese ran in one run with other commands' tests.\n"
                own = Outcome(0, None, outcome.seconds / len(group), text)
                judgement = judge(check.command, own, how.root, [report])
                if judgement.verdict is Verdict.PASS:
                    RunLog(check.log).add(text.encode(errors="replace"))
                    keep_artifacts(folder / str(number), check.artifacts)
                    results[check] = CheckResult(own, judgement)
            return results


MERGER = PlaywrightMerger()


def _selection(plain: PlainCommand) -> dict[str, str]:
    """To Playwright a file's name is a pattern, which may select other files too."""
    return {
        "files": "|".join(target.removeprefix("./") for target in plain.targets),
        "pattern": plain.pattern or "",
    }


def _arguments(plains: Sequence[PlainCommand], resets: bool = False) -> tuple[str, ...]:
    files = [os.path.normpath(file) for plain in plains for file in plain.files]
    shares = len(set(files)) < len(files)
    # A worker is given a whole file at once, unless its tests may run in parallel.
    apart = ["--fully-parallel"] * shares + ["--workers=1"] * (shares or resets)
    return (*merged_arguments(plains, "-g"), *apart)


def _own(folder: Path, number: int, tests: Sequence[TestResult]) -> Iterator[TestResult]:
    """The tests of a command that was kept apart from the others."""
    if (folder / f"began-{number}").exists() and not (folder / f"spoiled-{number}").exists():
        owners = [owner for _, owner in json.loads((folder / "owners.json").read_bytes())]
        if len(owners) == len(tests):  # both are in the suite's order
            yield from (test for test, owner in zip(tests, owners, strict=True) if owner == number)
