"""From an outside write of the ledger to its text on screen."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.figures import Figure
from bench.project import FIRST_ROW, write_ledger
from bench.screen import WORKBENCH, Screen


def measure(project: Path) -> Iterator[Figure]:
    with Screen(WORKBENCH, project) as screen:
        screen.milliseconds_until(FIRST_ROW, screen.launched)
        screen.rest(1)
        times = []
        for number in range(15):
            word = f"Edit{number:04}"
            write_ledger(project, word)
            times.append(screen.milliseconds_until(word, time.perf_counter()))
            screen.rest(0.4)
    yield Figure("outside write on screen", "ms", median(times), target=150)
