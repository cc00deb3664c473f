"""From an outside write of the ledger to its text on screen."""

import time
from collections.abc import Iterator
from statistics import median

from bench.figures import Figure
from bench.programs import WORKBENCH
from bench.project import FIRST_ROW, LEDGER, replace_ledger
from bench.run import LARGE, Run
from bench.screen import Screen

TARGETS = {200: 150, 20_000: 300}


def measure(run: Run) -> Iterator[Figure]:
    for size in run.sizes:
        project, times = run.worked_project(size), []
        text = (project / LEDGER).read_text()
        with Screen(WORKBENCH, project) as screen:
            screen.milliseconds_until(FIRST_ROW, screen.launched)
            screen.settle()
            for number in range(run.rounds(15 if size < LARGE else 5)):
                word = f"Edit{number:04}" + "s" * (number % 2)  # a real edit seldom keeps the file's length
                replace_ledger(project, text.replace(FIRST_ROW, word))
                times.append(screen.milliseconds_until(word, time.perf_counter()))
                screen.settle(0.4)
        yield Figure(f"write on screen, {size:,} items", "ms", median(times), target=TARGETS.get(size))
