"""From `j` to the next item's steps in the detail pane."""

import itertools
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.figures import Figure, interleaved
from bench.project import FIRST_ROW, step_word
from bench.screen import EMPTY_APP, WORKBENCH, Screen


def measure(project: Path) -> Iterator[Figure]:
    with Screen(WORKBENCH, project) as workbench, Screen(EMPTY_APP, project) as empty:
        ours, floor = interleaved(30, _stepper(workbench), _stepper(empty))
    yield Figure("key answered", "ms", ours, floor, target=30)


def _stepper(screen: Screen) -> Callable[[], float]:
    screen.milliseconds_until(FIRST_ROW, screen.launched)
    screen.rest(1)
    rows = itertools.count(1)

    def step() -> float:
        pressed = time.perf_counter()
        screen.press("j")
        taken = screen.milliseconds_until(step_word(next(rows)), pressed)
        screen.rest(0.05)
        return taken

    return step
