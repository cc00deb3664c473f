"""The calls that agents make all day: `list --json`, one status change, and `status`."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from bench.figures import Figure, interleaved, until_timeout
from bench.peers import BACKLOG, Peers
from bench.programs import FEATLEDGER, timed
from bench.project import LEDGER
from bench.run import Run

FASTER = {200: 4, 2000: 8}
ONE_MODEL = [sys.executable, "-c", "from pydantic import BaseModel\nclass Item(BaseModel):\n    id: str"]


def measure(run: Run) -> Iterator[Figure]:
    projects = {size: run.worked_project(size) for size in run.sizes}
    yield from _statuses(run, projects)
    yield from beside_backlog(run, projects)


def beside_backlog(run: Run, projects: dict[int, Path]) -> Iterator[Figure]:
    for size, project in projects.items():
        calls = {
            "list --json": (partial(_list, project, size), partial(_their_list, size=size)),
            "one status change": (_changer(project, size), _their_changer(size)),
        }
        for name, (ours, theirs) in calls.items():
            peer = [until_timeout(partial(theirs, run.peers))] if run.peers else []
            times = interleaved(run.rounds_at(size), ours, *peer)
            yield Figure(f"{name}, {size:,} items", "ms", *times, beside=BACKLOG, faster=FASTER.get(size))


def _statuses(run: Run, projects: dict[int, Path]) -> Iterator[Figure]:
    """All sizes take turns, since they are compared with each other too."""
    for words in (["status"], ["status", "--json"]):
        name = " ".join(words)
        calls = [partial(_status, project, size, words) for size, project in projects.items()]
        floor, *times = interleaved(run.rounds(9), lambda: timed(ONE_MODEL, run.scratch)[0], *calls)
        by_size = dict(zip(projects, times, strict=True))
        for size, taken in by_size.items():
            most = 1.3 if size == 200 else None
            yield Figure(f"{name}, {size:,} items", "ms", taken, floor, beside="one model", times=most)
        if {200, 2000} <= by_size.keys():
            yield Figure(f"{name}, 2,000 items", "ms", by_size[2000], by_size[200], None, "200 items", 1.5)


def _status(project: Path, size: int, words: list[str]) -> float:
    taken, output = timed([FEATLEDGER, *words], project)
    assert str(size) in output.replace(",", ""), output
    return taken


def _list(project: Path, size: int) -> float:
    taken, output = timed([FEATLEDGER, "list", "--json"], project)
    assert len(json.loads(output)) == size
    return taken


def _their_list(peers: Peers, size: int) -> float:
    taken, output = peers.backlog(size, "task", "list", "--json")
    assert len(json.loads(output)["tasks"]) == size
    return taken


def _changer(project: Path, size: int) -> Callable[[], float]:
    """Each call takes another item that has not been started, from the end."""
    places = count(size - 1, -1)

    def change() -> float:
        place = next(places)
        taken, _ = timed([FEATLEDGER, "block", f"F{place:03}", "--reason", "Waits for a key"], project)
        assert json.loads((project / LEDGER).read_text())["features"][place]["status"] == "blocked"
        return taken

    return change


def _their_changer(size: int) -> Callable[[Peers], float]:
    numbers = count(size, -1)

    def change(peers: Peers) -> float:
        number = next(numbers)
        taken, _ = peers.backlog(size, "task", "edit", str(number), "--status", "In Progress")
        (task,) = peers.backlog_project(size).glob(f"backlog/tasks/task-{number} - *")
        assert "status: In Progress" in task.read_text()
        return taken

    return change
