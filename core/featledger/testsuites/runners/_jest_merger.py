"""Merging the commands of a runner that writes jest's JSON report."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from featledger.process.command import Outcome
from featledger.testsuites.batch.merger import Merger, Passed, Plain, Showing

REPORT = "report.json"
_NOT_RUN = ("pending", "skipped", "todo", "disabled")
_MANAGER = r"(?:npx (?:--no-install |--no |--yes |-y )?|pnpm (?:exec )?|yarn )?(?:[\w./-]*/)?"
_SCRIPT = re.compile(r"(?:npm (?:run )?test --|pnpm (?:run )?test|yarn test)(?= )")
_TARGET = re.compile(r"(?:\./)?\w[\w./@-]*\.[cm]?[jt]sx?")

_Record = dict[str, Any]


@dataclass(frozen=True)
class JestMerger(Merger):
    calls: tuple[str, ...]  # the ways to write the runner's name; the first that fits is taken
    report_options: tuple[str, ...]
    dropped: str
    kept: str
    ignores_case: bool = False
    pattern_flags = ("-t", "--testNamePattern")

    def launcher(self, command: str, folder: Path) -> str | None:
        if script := _SCRIPT.match(command):
            return script[0] if _test_script(folder) in self.calls else None
        start = re.match(rf"{_MANAGER}(?:{'|'.join(self.calls)})(?= )", command)
        return start[0] if start else None

    def target(self, word: str) -> str | None:
        return word if _TARGET.fullmatch(word) else None

    def prepare(self, plains: Sequence[Plain], cwd: Path, scratch: Path) -> str:
        words = list(dict.fromkeys(target for plain in plains for target in plain.targets))
        words += [option.format(scratch / REPORT) for option in self.report_options]
        if patterns := dict.fromkeys(f"(?:{plain.pattern})" for plain in plains if plain.pattern):
            words += ["-t", "|".join(patterns)]
        return f"{plains[0].launcher} {shlex.join([*words, *plains[0].options])}"

    def read(self, plains: Sequence[Plain], cwd: Path, scratch: Path, outcome: Outcome) -> Showing:
        try:
            return _read(plains, cwd, json.loads((scratch / REPORT).read_bytes()), outcome)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return Showing()


def _test_script(folder: Path) -> object:
    """What `npm test` runs, unless other scripts run with it."""
    try:
        scripts = json.loads((folder / "package.json").read_bytes())["scripts"]
        return None if "pretest" in scripts or "posttest" in scripts else scripts["test"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def _read(plains: Sequence[Plain], cwd: Path, report: _Record, outcome: Outcome) -> Showing:
    # Many tests together may reach a coverage threshold that no command reaches alone.
    if report.get("coverageMap"):
        return Showing()
    files: list[_Record] = report["testResults"]

    @cache
    def selected_by(target: str) -> list[int]:
        """To both runners a file's name is a filter, which may select other files too."""
        form = re.compile(target.removeprefix("./"), re.IGNORECASE)
        return [index for index, file in enumerate(files) if form.search(file["name"])]

    ran = {os.path.realpath(file["name"]) for file in files}
    start = max(0.0, outcome.seconds - sum(map(_seconds, files)))
    passed = {}
    for plain in plains:
        own = [files[index] for index in sorted({i for target in plain.targets for i in selected_by(target)})]
        named = {os.path.realpath(cwd / target) for target in plain.targets}
        good = [(file, test) for file in own for test in _tests(plain, file) if test["status"] == "passed"]
        proven = any(name in named for name in map(os.path.realpath, {file["name"] for file, _ in good}))
        if proven and named <= ran and not any(_is_against(plain, file) for file in own):
            seconds = sum(test.get("duration") or 0 for _, test in good) / 1000
            passed[plain] = Passed(
                [test["fullName"] for _, test in good],
                sum(len(file["assertionResults"]) for file in own) - len(good),
                seconds + start / len(plains),
                sum(map(_seconds, own)) + start,
            )
    if outcome.exit_code == 0 and report["success"]:
        return Showing(passed)
    # The report leaves out errors outside any test, so a failure in it could hide one.
    return Showing(again=list(passed) if any(file["status"] == "failed" for file in files) else ())


def _tests(plain: Plain, file: _Record) -> list[_Record]:
    form = re.compile(plain.pattern or "", re.IGNORECASE if plain.merger.ignores_case else 0)
    return [test for test in file["assertionResults"] if form.search(test["fullName"])]


def _is_against(plain: Plain, file: _Record) -> bool:
    """One of the command's own tests failed, or the file did with no test to blame."""
    if file["status"] == "failed" and all(test["status"] != "failed" for test in file["assertionResults"]):
        return True
    return any(test["status"] not in ("passed", *_NOT_RUN) for test in _tests(plain, file))


def _seconds(file: _Record) -> float:
    return max(0.0, float(file["endTime"] - file["startTime"]) / 1000)
