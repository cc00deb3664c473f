"""Resident memory of the whole process tree, once the first screen is drawn and all is still."""

from collections.abc import Iterator

from bench.figures import TIMED_OUT, Figure
from bench.run import Run
from bench.sections.start import EMPTY, OURS, Launcher, launchers

PATIENCE = 30


def measure(run: Run) -> Iterator[Figure]:
    for size in run.sizes:
        yield from resident(size, launchers(run, size))


def resident(size: int, programs: dict[str, Launcher]) -> Iterator[Figure]:
    ours = _settled(programs.pop(OURS))
    for name, launcher in programs.items():
        try:
            theirs = _settled(launcher)
        except TimeoutError:
            theirs = TIMED_OUT
        most = None if name == EMPTY else 0.5
        yield Figure(f"memory, {size:,} items", "MB", ours, theirs, beside=name, times=most)


def _settled(launcher: Launcher) -> float:
    opening = launcher()
    with opening.screen as screen:
        opening.milliseconds(PATIENCE)
        screen.settle(2)
        return screen.megabytes()
