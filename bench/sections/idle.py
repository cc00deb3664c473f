"""What an open workbench costs while nothing happens."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from bench.figures import Figure
from bench.programs import EMPTY_APP, WORKBENCH, commit_all
from bench.project import FIRST_ROW
from bench.run import Run
from bench.screen import Screen

# The kernel counts CPU time in 10 ms ticks, so a shorter look could not tell 0.8% from 1%.
SECONDS = 10
FILES = 50_000


def measure(run: Run) -> Iterator[Figure]:
    """Idle programs leave each other room, so all are watched in the same seconds."""
    projects = {f"{size:,} items": run.worked_project(size) for size in run.sizes}
    projects[f"{run.sizes[0]:,} items, {FILES:,} files"] = _add_files(run.worked_project(run.sizes[0]))
    launches = [(EMPTY_APP, run.scratch), *((WORKBENCH, project) for project in projects.values())]
    with ExitStack() as stack, ThreadPoolExecutor(len(launches)) as watchers:
        screens = [stack.enter_context(Screen(*launch)) for launch in launches]
        list(watchers.map(_come_to_rest, screens))
        looks = [list(watchers.map(cpu_percent, screens)) for _ in range(run.rounds(3))]
    floor, *ours = map(median, zip(*looks, strict=True))
    for name, percent in zip(projects, ours, strict=True):
        yield Figure(f"idle CPU, {name}", "%", percent, floor, target=1, beside="empty app")


def _add_files(project: Path) -> Path:
    for number in range(FILES):
        file = project / f"src/part_{number // 1000}/unit_{number // 20}/file_{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"VALUE = {number % 20}\n")
    commit_all(project, "Grow")
    return project


def _come_to_rest(screen: Screen) -> None:
    screen.milliseconds_until(FIRST_ROW, screen.launched)
    screen.settle()


def cpu_percent(screen: Screen) -> float:
    before, began = screen.cpu_seconds(), time.perf_counter()
    screen.rest(SECONDS)
    return 100 * (screen.cpu_seconds() - before) / (time.perf_counter() - began)
