"""From a key to its answer on screen: `j`, a switch of tab, and the opening of a dialog."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from bench.figures import Figure, interleaved
from bench.programs import EMPTY_APP, WORKBENCH
from bench.project import FIRST_ROW, step_word
from bench.run import Run
from bench.screen import Screen
from bench.worked import COMMIT_WORD

TARGET = 30
ESCAPE = "\x1b"
# Each key with a text that only its answer draws. Tabs are visited in this order.
TABS = {
    "2, Findings": ("2", "confirmed"),
    "3, Backlog": ("3", "Idea 1"),
    "4, Timeline": ("4", COMMIT_WORD),
    "5, Run": ("5", "agent"),
    "1, Features": ("1", FIRST_ROW),
}
DIALOGS = {"?, help": ("?", "blame"), "e, item form": ("e", "Description")}


def measure(run: Run) -> Iterator[Figure]:
    for size in run.sizes:
        with Screen(WORKBENCH, run.worked_project(size)) as ours, Screen(EMPTY_APP, run.scratch) as empty:
            for screen in (ours, empty):
                screen.milliseconds_until(FIRST_ROW, screen.launched)
            ours.settle()
            floor = partial(_down, empty, map(step_word, count(1)))
            for keys, answer in ((TABS, _switch), (DIALOGS, _open)):
                clocks = [partial(answer, ours, *key) for key in keys.values()]
                first = [clock() for clock in clocks]
                least, *times = interleaved(run.rounds(5), floor, *clocks)
                for name, once, taken in zip(keys, first, times, strict=True):
                    label = f"key {name}, {size:,} items (first {once:.0f} ms)"
                    yield Figure(label, "ms", taken, least, TARGET, "empty app")
            commands = (f"module_{row}.py" for row in count(1))
            times = interleaved(run.rounds(30), partial(_down, ours, commands), floor)
            yield Figure(f"key j, {size:,} items", "ms", *times, TARGET, "empty app")


def _down(screen: Screen, texts: Iterator[str]) -> float:
    taken = screen.answer("j", next(texts))
    screen.rest(0.05)
    return taken


def _switch(screen: Screen, key: str, text: str) -> float:
    taken = screen.answer(key, text)
    screen.settle(0.15)
    return taken


def _open(screen: Screen, key: str, text: str) -> float:
    taken = _switch(screen, key, text)
    _switch(screen, ESCAPE, "F009")
    return taken
