"""Keys and memory while a check floods the panel, and over a long sitting."""

import itertools
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from bench.figures import Figure
from bench.programs import ENVIRONMENT, WORKBENCH
from bench.project import FIRST_ROW
from bench.run import Run
from bench.screen import Screen

# Coloured lines of 100 bytes, no two alike, so that no cache helps.
LINES = "seq -f $'\\e[32mPASSED\\e[0m test_%010.0f {}'".format("x" * 67)
FLOODS = {
    "300 MB of lines": f"{LINES} 3000000",
    "one 50 MB line": r"head -c 50000000 /dev/zero | tr '\0' x",
}
RUNS = 500
PATIENCE = 300


def measure(run: Run) -> Iterator[Figure]:
    project = run.new_project()
    for name, command in FLOODS.items():
        slowest, peak, opened = _flood(project, command)
        yield Figure(f"{name}: slowest key", "ms", slowest, target=250)
        yield Figure(f"{name}: peak memory", "MB", peak, target=150)
        yield Figure(f"{name}: log opened", "ms", opened, target=250)
    early, late = _sitting(project)
    yield Figure(f"memory after {RUNS} runs", "MB", late, target=150)
    yield Figure(f"growth from run {RUNS // 5} to {RUNS}", "MB", late - early, target=5)


def _bind(project: Path, script: str) -> None:
    """The first item's check. It keeps its own files in .git, so that the code does not change."""
    (project / "flood.sh").write_text(f"set -e\n{script}\n")
    bind = [*WORKBENCH, "bind", "F000", "--command", "bash flood.sh", "--yes"]
    subprocess.run(bind, cwd=project, env=ENVIRONMENT, check=True, capture_output=True)


def _flood(project: Path, command: str) -> tuple[float, float, float]:
    over = project / ".git" / "flooded"
    over.unlink(missing_ok=True)
    _bind(project, f"{command}\nprintf '\\nDrained\\n'\ntouch .git/flooded")
    with Screen(WORKBENCH, project) as screen:
        screen.milliseconds_until(FIRST_ROW, screen.launched)
        screen.rest(1)
        screen.answer("v", "F000 running")
        keys, memory, presses_after = [], [], 0
        # Go on past the last byte: judging the output and saving the log must not hold up a key either.
        for key, row in itertools.cycle([("j", 1), ("k", 0)]):
            keys.append(screen.answer(key, f"area {row}"))
            memory.append(_megabytes(screen))
            screen.rest(0.03)
            presses_after += over.exists()
            if presses_after > 20 and row == 0:
                break
            if time.perf_counter() > screen.launched + PATIENCE:
                raise TimeoutError(f"{command} never finished")
        opened = screen.answer("l", " lines ")
        return max(keys), max(*memory, _megabytes(screen)), opened


def _sitting(project: Path) -> tuple[float, float]:
    lap = "echo >> .git/laps; n=$(wc -l < .git/laps)"
    _bind(project, f"{lap}\n{LINES} $((n * 1000)) $((n * 1000 + 199))\necho Lap$((n)).")
    with Screen(WORKBENCH, project) as screen:
        screen.milliseconds_until(FIRST_ROW, screen.launched)
        memory = []
        for number in range(1, RUNS + 1):
            screen.answer("v", f"Lap{number}.")
            if number in (RUNS // 5, RUNS):
                screen.rest(1)
                memory.append(_megabytes(screen))
        return memory[0], memory[1]


def _megabytes(screen: Screen) -> float:
    """The workbench and its own helpers, without the check itself."""
    process = psutil.Process(screen.process.pid)
    total = process.memory_info().rss
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            # Until it has started its own program, a child reports the workbench's pages as its own.
            if child.cmdline() != process.cmdline():
                total += child.memory_info().rss
    return total / 1e6
