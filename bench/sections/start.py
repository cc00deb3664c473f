"""From launch to the first row on screen."""

from collections.abc import Iterator
from pathlib import Path

from bench.figures import Figure, interleaved
from bench.project import FIRST_ROW
from bench.screen import EMPTY_APP, WORKBENCH, Screen


def measure(project: Path) -> Iterator[Figure]:
    def launch(command: list[str]) -> float:
        with Screen(command, project) as screen:
            return screen.milliseconds_until(FIRST_ROW, screen.launched)

    ours, floor = interleaved(9, lambda: launch(WORKBENCH), lambda: launch(EMPTY_APP))
    yield Figure("first row", "ms", ours, floor)
    yield Figure("first row / empty app", "x", ours / floor, target=2)
