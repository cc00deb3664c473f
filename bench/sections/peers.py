"""A quick look beside the peers: `start` and `memory` at 200 items, and `cli` at 200 and 2,000."""

from collections.abc import Iterator

from bench.figures import Figure
from bench.peers import RALPH
from bench.run import Run
from bench.sections.cli import FASTER, beside_backlog
from bench.sections.memory import resident
from bench.sections.start import OURS, first_rows, launchers

SIZE = 200


def measure(run: Run) -> Iterator[Figure]:
    if run.peers:
        programs = {name: each for name, each in launchers(run, SIZE).items() if name in (OURS, RALPH)}
        yield from first_rows(run, SIZE, programs)
        yield from resident(SIZE, programs)
        yield from beside_backlog(
            run, {size: run.worked_project(size) for size in FASTER if size in run.sizes}
        )
