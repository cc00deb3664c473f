"""Merging pytest commands. pytest is given only files, since one bad node id would stop it."""

import json
import os
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from featledger.process.command import Outcome
from featledger.testsuites.batch.merger import Merger, Passed, Plain, Showing

_PLUGIN = "featledger_sweep"
_BROKEN_CONFTEST = re.compile(r"^ImportError while loading conftest '(.*)/conftest\.py'", re.MULTILINE)
_LAUNCHER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm) run (?:--(?:frozen|locked|no-sync|quiet) )*+)?"
    r"(?:[\w./-]*/)?(?:python[\d.]*+ -m )?pytest(?= )"
)
_TARGET = re.compile(r"(?:\./)?(\w[\w./-]*\.py(?:::\w++)*+(?:(?<!\.py)\[.*\])?)")


@dataclass
class _Test:
    began: bool = False
    outcomes: set[tuple[str, str]] = field(default_factory=set)
    seconds: dict[str, float] = field(default_factory=dict)  # by phase

    @property
    def clean(self) -> bool:
        return ("teardown", "passed") in self.outcomes and all(
            outcome in ("passed", "skipped") for _, outcome in self.outcomes
        )

    @property
    def passed(self) -> bool:
        return self.outcomes == {("setup", "passed"), ("call", "passed"), ("teardown", "passed")}

    @property
    def spoils_the_run(self) -> bool:
        """It never ended, or its teardown failed, which may be that of a fixture that others share."""
        return self.began and ("teardown", "passed") not in self.outcomes


class PytestMerger(Merger):
    dropped = (
        r"-[qvx]++|-r[a-zA-Z]++|--(?:quiet|verbose|exitfirst|no-header|disable-warnings)"
        r"|--(?:tb=(?:auto|long|short|line|native|no)|color=(?:yes|no|auto)|(?:maxfail|durations)=\d++)"
    )
    kept = r"-s|--strict-markers"
    settings_files = (
        *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
        *("pyproject.toml", "tox.ini", "setup.cfg", "setup.py"),
    )
    orders_tests = True

    def launcher(self, command: str, folder: Path) -> str | None:
        return start[0] if (start := _LAUNCHER.match(command)) else None

    def target(self, word: str) -> str | None:
        return found[1] if (found := _TARGET.fullmatch(word)) else None

    def prepare(self, plains: Sequence[Plain], cwd: Path, scratch: Path) -> str:
        shutil.copyfile(Path(__file__).with_name("_pytest_plugin.py"), scratch / f"{_PLUGIN}.py")
        wanted = [[_absolute(cwd, target) for target in plain.targets] for plain in plains]
        (scratch / "wanted.json").write_text(json.dumps(wanted))
        files = dict.fromkeys(file for plain in plains for file in plain.files)
        options = ["-p", _PLUGIN, "-q", "--tb=line", "--maxfail=0", "--continue-on-collection-errors"]
        launcher, ours = plains[0].launcher, shlex.quote(str(scratch))
        if own := re.search(r"(?:^| )PYTHONPATH=\S*", launcher):
            launcher = f"{launcher[: own.end()]}:{ours}{launcher[own.end() :]}"
        else:
            launcher = f"PYTHONPATH=${{PYTHONPATH:+$PYTHONPATH:}}{ours} {launcher}"
        return f"{launcher} {shlex.join([*plains[0].options, *options, *files])}"

    def read(self, plains: Sequence[Plain], cwd: Path, scratch: Path, outcome: Outcome) -> Showing:
        chosen: dict[Plain, list[str]] = {}
        tests: dict[str, _Test] = defaultdict(_Test)
        added: dict[str, set[str]] = defaultdict(set)  # to `sys.path`, by test file
        ended = False
        for kind, *details in _events(scratch):
            if kind == "chosen":
                chosen[plains[details[0]]] = details[1]
            elif kind == "path":
                added[details[0]].update(details[1])
            elif kind == "began":
                tests[details[0]].began = True
            elif kind == "phase":
                name, phase, result, seconds = details
                tests[name].outcomes.add((phase, result))
                tests[name].seconds[phase] = seconds
            ended |= kind == "ended"
        if not chosen and (broken := _BROKEN_CONFTEST.search(outcome.text)):
            spared = [
                plain
                for plain in plains
                if not any((cwd / file).is_relative_to(broken[1]) for file in plain.files)
            ]
            return Showing(again=spared)
        if (apart := _by_import_path(plains, cwd, added)) is not None:
            return Showing(apart=apart)
        if spoilers := {name for name, test in tests.items() if test.spoils_the_run}:
            return Showing(again=[plain for plain, names in chosen.items() if spoilers.isdisjoint(names)])
        if outcome.exit_code != 0 or not ended:
            return Showing()
        return Showing(_passed(chosen, tests, outcome.seconds, len(plains)))


MERGER = PytestMerger()


def _passed(
    chosen: dict[Plain, list[str]], tests: dict[str, _Test], seconds: float, commands: int
) -> dict[Plain, Passed]:
    """Of a run that ended well, the commands with a pass and no fault, and what each of them cost."""
    start = max(0.0, seconds - sum(sum(test.seconds.values()) for test in tests.values()))
    # A shared fixture's time is booked on one test, but each command would pay for it.
    fixtures = sum(
        max((test.seconds.get(phase, 0) for test in tests.values()), default=0)
        for phase in ("setup", "teardown")
    )
    passed = {}
    for plain, names in chosen.items():
        good = [name for name in names if tests[name].passed]
        if good and all(tests[name].clean for name in names):
            own = sum(sum(tests[name].seconds.values()) for name in names)
            passed[plain] = Passed(
                good, len(names) - len(good), own + start / commands, own + start + fixtures
            )
    return passed


def _by_import_path(
    plains: Sequence[Plain], cwd: Path, added: dict[str, set[str]]
) -> list[list[Plain]] | None:
    """None if all the files agree. A command whose own files differ is in no group."""
    groups = defaultdict(list)
    for plain in plains:
        paths = frozenset(frozenset(added[_absolute(cwd, file)]) for file in plain.files)
        groups[paths].append(plain)
    if len(frozenset().union(*groups)) == 1:
        return None
    return [group for paths, group in groups.items() if len(paths) == 1]


def _absolute(cwd: Path, target: str) -> str:
    file, colons, name = target.partition("::")
    return os.path.abspath(cwd / file) + colons + name


def _events(scratch: Path) -> Iterator[list[Any]]:
    for path in scratch.glob("*.events"):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):  # it was killed in mid-line
                yield json.loads(line)
