"""`verify --all` on one-test pytest items, against one plain pytest run of the same tests."""

import json
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench.figures import Figure, interleaved
from bench.programs import ENVIRONMENT, commit_all
from bench.project import ITEMS
from bench.run import Run

TESTS_PER_FILE = 10
TARGET = 5
BIN = Path(sys.executable).parent
# Our own development plugins would slow every pytest start, and flatter the ratio.
_ENVIRONMENT = ENVIRONMENT | {
    "PATH": f"{BIN}{os.pathsep}{ENVIRONMENT['PATH']}",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}


def measure(run: Run) -> Iterator[Figure]:
    project = run.new_project()
    for count, rounds in ((ITEMS, 3), (10 * ITEMS, 3)):
        write_tests(project, count)
        plain = partial(seconds, project, "pytest", "-q", "tests")
        for name, ours in (("first sweep", partial(first_sweep, count=count)), ("recheck", recheck)):
            value, floor = interleaved(run.rounds(rounds), partial(ours, project), plain)
            yield Figure(
                f"{name}, {count} items", "s", value, floor, times=TARGET if count == ITEMS else None
            )
        if count == ITEMS:
            cpu = interleaved(run.rounds(rounds), cpu_seconds(partial(recheck, project)), cpu_seconds(plain))
            yield Figure(f"recheck, {count} items, CPU time", "s", cpu[0], cpu[1], times=TARGET)
            yield Figure(f"one command each, {count} items", "s", recheck(project, "--no-batch"), floor)


def write_tests(project: Path, count: int) -> None:
    (project / "tests").mkdir(exist_ok=True)
    (project / "conftest.py").touch()  # puts the modules on pytest's path
    for file in range(count // TESTS_PER_FILE):
        tests = (f"def test_{n}():\n    assert module_1.VALUE_{n} == 1\n" for n in range(TESTS_PER_FILE))
        (project / f"tests/test_{file}.py").write_text("\n\n".join(("import module_1\n", *tests)))


def first_sweep(project: Path, count: int) -> float:
    """Every item is a claim, the store is new, and each pass writes its evidence."""
    items = [
        {
            "id": f"F{n}",
            "description": f"A user can do thing {n}",
            "verification": f"pytest -q tests/test_{n // TESTS_PER_FILE}.py::test_{n % TESTS_PER_FILE}",
            "status": "passing",
        }
        for n in range(count)
    ]
    ledger = project / "feature_list.json"
    ledger.write_text(json.dumps({"features": items}, indent=2) + "\n")
    commit_all(project, "Claims")
    shutil.rmtree(project / ".git/featledger", ignore_errors=True)
    took = seconds(project, "featledger", "verify", "--all")
    assert ledger.read_text().count('"evidence"') == count
    return took


def recheck(project: Path, *options: str) -> float:
    """After an edit, which makes every proof stale."""
    (project / "module_0.py").write_text(f"VALUE = {time.time_ns()}\n")
    return seconds(project, "featledger", "verify", "--all", *options)


def seconds(project: Path, *command: str) -> float:
    began = time.perf_counter()
    subprocess.run(command, cwd=project, env=_ENVIRONMENT, check=True, capture_output=True)
    return time.perf_counter() - began


def cpu_seconds(work: Callable[[], object]) -> Callable[[], float]:
    """A measure of the processor time of the programs that `work` runs, which other load hardly changes."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def measure_work() -> float:
        before = used()
        work()
        return used() - before

    return measure_work
