"""The workbench's memory while a scripted agent works without a pause."""

import json
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import linear_regression, median

from bench.figures import Figure
from bench.programs import ENVIRONMENT, FEATLEDGER, WORKBENCH, commit_all, timed
from bench.project import FIRST_ROW, LEDGER, MODULES, ledger_text, module_text, replace_ledger
from bench.run import Run
from bench.screen import Screen

MINUTES = 60
SAMPLES = 60
AGENT = ENVIRONMENT | {"CLAUDECODE": "1"}


def measure(run: Run) -> Iterator[Figure]:
    size = run.sizes[0]
    project, samples = run.worked_project(size), []
    with Screen(WORKBENCH, project) as screen:
        screen.milliseconds_until(FIRST_ROW, screen.launched)
        screen.settle()
        laps, began = count(), time.monotonic()
        for sample in range(1, SAMPLES + 1):
            while time.monotonic() < began + (run.minutes or MINUTES) * 60 * sample / SAMPLES:
                with screen.drained():
                    finish_an_item(project, size, lap := next(laps))
            # Between laps, so that no child of the moment is counted.
            screen.settle(0.3)
            samples.append(((time.monotonic() - began) / 60, screen.megabytes()))
            print(f"(minute {samples[-1][0]:.1f}, {lap + 1} commits: {samples[-1][1]:.1f} MB)")
        # A workbench that had stopped watching would be level too.
        replace_ledger(project, (project / LEDGER).read_text().replace(FIRST_ROW, "Stillhere"))
        screen.milliseconds_until("Stillhere", time.perf_counter())
    yield from memory_figures(f"{size:,} items", samples)


def memory_figures(subject: str, samples: list[tuple[float, float]]) -> Iterator[Figure]:
    """Whether memory stayed level. Each sample is a minute and the megabytes then."""
    minutes, megabytes = zip(*samples, strict=True)
    first, last = median(megabytes[: SAMPLES // 4]), median(megabytes[-SAMPLES // 4 :])
    yield Figure(f"memory, last quarter, {subject}", "MB", last, first, beside="first quarter", times=1.1)
    slope = linear_regression(minutes[SAMPLES // 2 :], megabytes[SAMPLES // 2 :]).slope
    yield Figure("growth over the second half", "MB/h", slope * 60)


def finish_an_item(project: Path, size: int, lap: int) -> None:
    """One item: started, coded, claimed by hand, verified, written up and committed."""
    place = size // 2 + lap % (size // 2)
    _flip(project, place, "in_progress")
    (project / f"module_{lap % MODULES}.py").write_text(module_text(-lap))
    _flip(project, place, "passing")
    timed([FEATLEDGER, "verify", f"F{place:03}"], project, AGENT)
    with (project / "progress.md").open("a") as journal:
        journal.write(f"## Lap {lap}\n\nFinished F{place:03}, and ran its check.\n\n")
    commit_all(project, f"Finish F{place:03}")


def _flip(project: Path, place: int, status: str) -> None:
    items = json.loads((project / LEDGER).read_text())["features"]
    items[place]["status"] = status
    replace_ledger(project, ledger_text(items))
    time.sleep(0.5)  # so that the workbench sees each state
