"""With no history cache: keys, writes and memory for as long as the replay runs."""

import time
from collections.abc import Iterator
from statistics import median

from bench.figures import Figure
from bench.programs import PATIENCE, WORKBENCH
from bench.project import FIRST_ROW, LEDGER, replace_ledger
from bench.run import Run
from bench.screen import Screen
from bench.sections import keys, write

KEYS_PER_WRITE = 8


def measure(run: Run) -> Iterator[Figure]:
    size = max(run.sizes)
    project = run.worked_project(size)
    (cache,) = project.glob(".git/featledger/history-*.cache")
    cache.unlink()
    text, presses, writes, memory = (project / LEDGER).read_text(), [], [], []
    with Screen(WORKBENCH, project) as screen:
        screen.milliseconds_until(FIRST_ROW, screen.launched)
        while not (writes and cache.exists()):
            if time.perf_counter() > screen.launched + 3 * PATIENCE:
                raise TimeoutError("The replay never ended")
            for key, row in [("j", 1), ("k", 0)] * (KEYS_PER_WRITE // 2):
                screen.rest(0.5)
                presses.append(screen.answer(key, f"module_{row}.py"))
                memory.append(screen.megabytes())
            word = f"Edit{len(writes):04}"
            replace_ledger(project, text.replace(FIRST_ROW, word))
            writes.append(screen.milliseconds_until(word, time.perf_counter()))
    name = f"during the replay, {size:,} items"
    yield Figure(f"key j {name}", "ms", median(presses), target=keys.TARGET)
    yield Figure(f"slowest key {name}", "ms", max(presses))
    yield Figure(f"write {name}", "ms", median(writes), target=write.TARGETS.get(size))
    yield Figure(f"peak memory {name}", "MB", max(memory))
