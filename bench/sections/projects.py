"""What the overview of ten projects costs at rest, and how soon it shows a change."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median

from bench.figures import Figure
from bench.programs import ENVIRONMENT, WORKBENCH
from bench.project import FIRST_ROW, ITEMS
from bench.run import Run
from bench.screen import Screen
from bench.sections.idle import cpu_percent

PROJECTS = 10


def measure(run: Run) -> Iterator[Figure]:
    with ExitStack() as stack:
        roots = [run.new_project() for _ in range(PROJECTS)]
        for root in roots:
            # With proofs to keep, every reading also takes the code's fingerprint.
            verify = [*WORKBENCH, "verify", "F000"]
            subprocess.run(verify, cwd=root, env=ENVIRONMENT, check=True, capture_output=True)
        screen = stack.enter_context(Screen([*WORKBENCH, *map(str, roots)], roots[0]))
        first_row = screen.milliseconds_until(f"1 of {ITEMS}", screen.launched)
        yield Figure("10 projects: first row", "ms", first_row)
        yield from _at_rest(screen, run.rounds(2), "10 projects")
        delays = [_until_shown(screen, roots[-1], number) for number in range(1, 12)]
        yield Figure("10 projects: change to screen", "ms", median(delays), target=2000)
        yield Figure("10 projects: change to screen, worst", "ms", max(delays), target=2000)
        for _ in roots:
            screen.press("\r")
            screen.milliseconds_until(FIRST_ROW, time.perf_counter())
            screen.rest(1)
            screen.press("0j")
            screen.rest(0.3)
        yield from _at_rest(screen, run.rounds(2), "after going into each")


def _at_rest(screen: Screen, rounds: int, when: str) -> Iterator[Figure]:
    screen.rest(5)
    yield Figure(f"{when}: idle CPU", "%", mean(cpu_percent(screen) for _ in range(rounds)), target=1.5)
    yield Figure(f"{when}: resident memory", "MB", screen.megabytes(), target=200)


def _until_shown(screen: Screen, root: Path, number: int) -> float:
    """Makes an earlier item active, which the row then names."""
    ledger = root / "feature_list.json"
    document = json.loads(ledger.read_text())
    document["features"][-number]["status"] = "active"
    screen.rest(1 + number * 0.137)  # a fixed rest would fall into step with the poller
    began = time.perf_counter()
    ledger.write_text(json.dumps(document, indent=2))
    return screen.milliseconds_until(document["features"][-number]["id"], began)
