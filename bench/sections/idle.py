"""What an open workbench costs while nothing happens."""

import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from bench.figures import Figure, interleaved
from bench.project import FIRST_ROW
from bench.screen import EMPTY_APP, WORKBENCH, Screen

# The kernel counts CPU time in 10 ms ticks, so a shorter look could not tell 0.8% from 1%.
SECONDS = 10


def measure(project: Path) -> Iterator[Figure]:
    with Screen(WORKBENCH, project) as workbench, Screen(EMPTY_APP, project) as empty:
        for screen in (workbench, empty):
            screen.milliseconds_until(FIRST_ROW, screen.launched)
        ours, floor = interleaved(3, lambda: cpu_percent(workbench), lambda: cpu_percent(empty))
        yield Figure("idle CPU", "%", ours, floor, target=1)
        yield Figure("resident memory", "MB", megabytes(workbench), megabytes(empty), target=80)


def cpu_percent(screen: Screen) -> float:
    """Counts the programs that it ran, such as git, too."""
    process = psutil.Process(screen.process.pid)

    def used() -> float:
        times = process.cpu_times()
        return times.user + times.system + times.children_user + times.children_system

    screen.rest(0.1)
    before, began = used(), time.perf_counter()
    screen.rest(SECONDS)
    return 100 * (used() - before) / (time.perf_counter() - began)


def megabytes(screen: Screen) -> float:
    process = psutil.Process(screen.process.pid)
    return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e6
