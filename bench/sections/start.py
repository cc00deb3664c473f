"""From launch to the first row on screen."""

from collections.abc import Callable, Iterator
from functools import partial

from bench import peers
from bench.figures import Figure, interleaved, until_timeout
from bench.programs import EMPTY_APP, PATIENCE, WORKBENCH
from bench.project import FIRST_ROW
from bench.run import Run
from bench.screen import Opening, Screen

OURS, EMPTY = "featledger", "empty app"
TIMES = {EMPTY: {200: 2, 2000: 2, 20_000: 4}, peers.RALPH: {200: 1, 2000: 1}, peers.BACKLOG: {}}

Launcher = Callable[[], Opening]


def measure(run: Run) -> Iterator[Figure]:
    for size in run.sizes:
        yield from first_rows(run, size, launchers(run, size))


def first_rows(run: Run, size: int, programs: dict[str, Launcher]) -> Iterator[Figure]:
    clocks = [
        partial(_launch, launcher, PATIENCE)
        if name in (OURS, EMPTY)
        else until_timeout(partial(_launch, launcher, peers.PATIENCE))
        for name, launcher in programs.items()
    ]
    times = dict(zip(programs, interleaved(run.rounds_at(size), *clocks), strict=True))
    ours = times.pop(OURS)
    for name, theirs in times.items():
        most = TIMES[name].get(size)
        yield Figure(f"first row, {size:,} items", "ms", ours, theirs, beside=name, times=most)


def launchers(run: Run, size: int) -> dict[str, Launcher]:
    project = run.worked_project(size)
    programs: dict[str, Launcher] = {
        OURS: lambda: Opening(Screen(WORKBENCH, project), FIRST_ROW),
        EMPTY: lambda: Opening(Screen(EMPTY_APP, project), FIRST_ROW),
    }
    if run.peers:
        programs[peers.RALPH] = partial(run.peers.ralph, size)
        programs[peers.BACKLOG] = partial(run.peers.board, size)
    return programs


def _launch(launcher: Launcher, patience: float) -> float:
    opening = launcher()
    with opening.screen:
        return opening.milliseconds(patience)
