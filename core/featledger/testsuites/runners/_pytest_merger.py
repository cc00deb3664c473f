"""Running many pytest commands from one start. `_pytest_fork_plugin` gives each a process of its own."""

import json
import math
import os
import re
import shlex
import shutil
import sys
import time
from pathlib import Path

from featledger.model.runs import Verdict
from featledger.process.cancel import CancelToken
from featledger.process.command import Outcome, run_command
from featledger.process.log import LOG_BYTES, RunLog
from featledger.process.temporary import temporary_folder
from featledger.store.artifacts import ARTIFACTS_VARIABLE, keep_artifacts
from featledger.testsuites.batch.merger import Group, Invocation, MergedRun, Merger
from featledger.testsuites.reports import ask_for_reports, keep_reporters, read_reports
from featledger.testsuites.results import CheckResult
from featledger.testsuites.verdict import judge

_PLUGIN = "featledger_fork"
_SHARED_STAGES = {"start": 1, "load": 2}  # how many stages a mark keeps. A command's keeps all
_HALF_MARK = re.compile(rb"\x1b(?:\][\w ]{0,40})?\Z")
_LAUNCHER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm) run (?:--(?:frozen|locked|no-sync|quiet) )*+)?"
    r"(?:[\w./-]*/)?(?:python[\d.]*+ -m )?pytest(?= )"
)
_TARGET = re.compile(r"(?:\./)?(\w[\w./-]*\.py(?:::\w++)*+(?:(?<!\.py)\[.*\])?)")


class PytestMerger(Merger):
    options = (
        r"-[qvxs]++|-r[a-zA-Z]++|--(?:quiet|verbose|exitfirst|no-header|disable-warnings|strict-markers)"
        r"|--(?:tb=(?:auto|long|short|line|native|no)|color=(?:yes|no|auto)|(?:maxfail|durations)=\d++)"
    )
    settings_files = (
        *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
        *("pyproject.toml", "tox.ini", "setup.cfg", "setup.py"),
    )

    def launcher(self, command: str, folder: Path) -> str | None:
        return start[0] if (start := _LAUNCHER.match(command)) else None

    def target(self, word: str) -> str | None:
        return found[1] if (found := _TARGET.fullmatch(word)) else None

    def isolates(self, folder: Path) -> bool:
        return sys.platform == "linux"  # macOS's system libraries do not survive a fork

    def run(self, group: Group, how: MergedRun) -> dict[Invocation, CheckResult]:
        results: dict[Invocation, CheckResult] = {}
        # A timeout, or a process that a test leaves running, ends the run. The rest then get a new start.
        while (left := {check: group[check] for check in group if check not in results}) and (
            more := _run_forked(left, how)
        ):
            results |= more
        return results


MERGER = PytestMerger()


def _run_forked(group: Group, how: MergedRun) -> dict[Invocation, CheckResult]:
    first = next(iter(group.values()))
    with temporary_folder() as name, temporary_folder() as outside:
        folder = name.resolve()
        plugin = folder / "fork"
        left = outside / "artifacts"  # not in `folder`, where the plugin takes writes for its own
        left.mkdir()
        output = _Output(list(group), how, plugin, left)
        plugin.mkdir()
        shutil.copyfile(Path(__file__).with_name("_pytest_fork_plugin.py"), plugin / f"{_PLUGIN}.py")
        plan = {"mark": output.mark, "targets": [plain.targets for plain in group.values()]}
        (plugin / "plan.json").write_text(json.dumps(plan))
        command = f"{first.launcher} {shlex.join(['-p', _PLUGIN, *first.options, *first.targets])}"
        env = ask_for_reports(folder, how.env)
        run_command(
            keep_reporters(keep_reporters(command, plugin), folder),
            cwd=how.cwd / first.folder,
            timeout=math.inf,
            log=how.log,
            cancel=CancelToken(how.cancel, output.is_overdue),
            on_output=output.add,
            env=env | {"PYTHONPATH": f"{env['PYTHONPATH']}:{plugin}", ARTIFACTS_VARIABLE: str(left)},
        )
        return output.results


class _Output:
    """Splits the run's output at the plugin's marks, keeps each command's time, and judges it as it ends.

    A command's output and time are those of pytest's start, of loading its file, and of its own process.
    """

    def __init__(self, checks: list[Invocation], how: MergedRun, reports: Path, artifacts: Path) -> None:
        self.mark = os.urandom(8).hex()
        self.results: dict[Invocation, CheckResult] = {}
        self._reports = {check: reports / str(number) for number, check in enumerate(checks)}
        self._artifacts = artifacts
        self._marks = re.compile(rf"\x1b\]{self.mark} (\w+) (\d+)\x07".encode())
        self._checks, self._how = checks, how
        self._unread = b""
        self._stages: list[_Stage] = [_Stage()]  # pytest's start, the session's, the file's, the command's
        self._check: Invocation | None = checks[0]  # whose time is running
        self._last_end = time.monotonic()

    def add(self, chunk: bytes) -> None:
        *parts, rest = self._marks.split(self._unread + chunk)
        for text, event, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            self._write(text)
            self._on_mark(event.decode(), int(value))
        self._unread = found[0] if (found := _HALF_MARK.search(rest)) else b""
        self._write(rest.removesuffix(self._unread))

    def is_overdue(self) -> bool:
        if self._check and sum(stage.seconds for stage in self._stages) >= self._check.timeout:
            self._finish(None)
            self._checks = []  # the run is being ended, so what still arrives says nothing
        return not self._checks

    def _write(self, text: bytes) -> None:
        if text:
            self._stages[-1].add(text)
            self._how.on_output(text)

    def _on_mark(self, event: str, value: int) -> None:
        if self.is_overdue() or self._how.cancel.is_set():
            return
        if event == "end":
            self._finish(value)
            self._stages.pop()
        else:
            self._stages[-1].stop()
            self._stages[_SHARED_STAGES.get(event, len(self._stages)) :] = [_Stage()]
            self._check = self._checks[value]

    def _finish(self, exit_code: int | None) -> None:
        assert self._check
        log, now = RunLog(self._check.log), time.monotonic()
        log.add(b"".join(stage.output for stage in self._stages))
        log.save()
        if exit_code is None:
            outcome = Outcome(None, Verdict.TIMEOUT, self._check.timeout, log.text())
        else:
            outcome = Outcome(exit_code, None, now - self._last_end, log.text())
        check, self._check, self._last_end = self._check, None, now
        # The plugin moves what a command left to its reports, once it has ended.
        left = self._artifacts if exit_code is None else self._reports[check] / "artifacts"
        keep_artifacts(left, check.artifacts)
        reports = read_reports(self._reports[check])
        self.results[check] = CheckResult(outcome, judge(check.command, outcome, self._how.root, reports))
        shutil.rmtree(self._reports[check], ignore_errors=True)  # now, while the next command runs


class _Stage:
    """The output and the time of one part of a command."""

    def __init__(self) -> None:
        self.output = bytearray()
        self._began, self._ended = time.monotonic(), math.inf

    @property
    def seconds(self) -> float:
        return min(time.monotonic(), self._ended) - self._began

    def add(self, text: bytes) -> None:
        self.output += text
        del self.output[LOG_BYTES:-LOG_BYTES]  # a log keeps only the two ends

    def stop(self) -> None:
        self._ended = min(time.monotonic(), self._ended)
