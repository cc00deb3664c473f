"""A first proof with its controls, against its check alone, in a project with many installed files."""

import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from bench.figures import Figure, interleaved
from bench.programs import commit_all
from bench.run import Run
from bench.sections.sweep import seconds

PACKAGES, FILES_EACH = 500, 40
TARGET = 3
CHECK = "pytest -q tests/test_cart.py"
TEST = "import cart, time\n\ndef test_total():\n    time.sleep({})\n    assert cart.total([1, 2]) == 3\n"


def measure(run: Run) -> Iterator[Figure]:
    for pause in (0, 3):
        yield from _measure(run, pause)


def _measure(run: Run, pause: int) -> Iterator[Figure]:
    project = _project(run, pause)

    def first_proof() -> float:
        shutil.rmtree(project / ".git/featledger", ignore_errors=True)
        took = seconds(project, "featledger", "verify", "F1")
        seconds(project, "git", "checkout", "-q", "feature_list.json")
        return took

    def recheck() -> float:
        (project / "module_0.py").write_text(f"VALUE = {time.time_ns()}\n")
        took = seconds(project, "featledger", "verify", "F1")
        seconds(project, "git", "checkout", "-q", "module_0.py")
        return took

    def alone() -> float:
        return seconds(project, *CHECK.split())

    name, libraries = f"a test of {pause} s", f"{PACKAGES * FILES_EACH:,} library files"
    first_proof()
    yield Figure(f"first proof, {name}, no libraries", "s", *interleaved(run.rounds(3), first_proof, alone))
    _install(project)
    cold = first_proof()
    first, again, floor = interleaved(run.rounds(3), first_proof, recheck, alone)
    yield Figure(f"the same, copying {libraries}", "s", cold, floor)
    yield Figure("the same, with the copies kept", "s", first, floor, times=TARGET)
    yield Figure(f"recheck, {name}", "s", again, floor)


def _project(run: Run, pause: int) -> Path:
    project = run.new_project()
    item = {"id": "F1", "description": "The cart has a total", "verification": CHECK, "status": "not_started"}
    (project / "feature_list.json").write_text(json.dumps({"features": [item]}, indent=2) + "\n")
    (project / ".gitignore").write_text("node_modules\n__pycache__\n.pytest_cache\n")
    (project / "pytest.ini").write_text("[pytest]\npythonpath = .\n")
    commit_all(project, "Plan")
    (project / "tests").mkdir(exist_ok=True)
    (project / "tests/test_cart.py").write_text(TEST.format(pause))
    (project / "cart.py").write_text("def total(prices):\n    return sum(prices)\n")
    commit_all(project, "F1: Add up the cart")
    return project


def _install(project: Path) -> None:
    for package in range(PACKAGES):
        for file in range(FILES_EACH):
            path = project / f"node_modules/package-{package}/part-{file % 4}/{file}.js"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("// A line of a library.\n" * 400)
