"""A whole job with three workers against one, with a scripted agent that takes six seconds a turn."""

import json
import shlex
from collections.abc import Iterator

from bench.figures import Figure
from bench.programs import FEATLEDGER, PATIENCE, timed
from bench.project import LEDGER, Item, start_project
from bench.run import Run

TURN_SECONDS = 6
TARGETS = {6: 2, 30: 2.5}
AGENT = 'echo "$FEATLEDGER_ITEM" >> {turns}; sleep {seconds}; echo built > "$FEATLEDGER_ITEM.txt"'


def measure(run: Run) -> Iterator[Figure]:
    for count in run.job_sizes:
        one, three = _job(run, count, workers=1), _job(run, count, workers=3)
        name = f"{count} items, each built once"
        yield Figure(f"{name}, one worker", "s", one, count * TURN_SECONDS, beside="its turns")
        yield Figure(f"{name}, three workers", "s", three, one, beside="one", faster=TARGETS.get(count))


def _job(run: Run, count: int, workers: int) -> float:
    """Seconds from the command to its exit."""
    root, turns = run.folder(), run.folder() / "turns"
    ids = [f"F{number:03}" for number in range(count)]
    start_project(root, list(map(_item, ids)))
    agent = AGENT.format(turns=shlex.quote(str(turns)), seconds=TURN_SECONDS)
    command = [FEATLEDGER, "run", "--workers", str(workers), "--agent-command", agent]
    taken, _ = timed(command, root, patience=PATIENCE + 5 * count * TURN_SECONDS)
    subjects = timed(["git", "log", "--format=%s"], root)[1].splitlines()[:-1]
    assert sorted(turns.read_text().split()) == ids, "each item has one turn"
    assert sorted(subject.partition(":")[0] for subject in subjects) == ids, "each item has one commit"
    assert {item["status"] for item in json.loads((root / LEDGER).read_text())["features"]} == {"passing"}
    return taken / 1000


def _item(id: str) -> Item:
    return {
        "id": id,
        "description": f"A user can do thing {id}",
        "verification": f"grep built {id}.txt",
        "status": "not_started",
    }
