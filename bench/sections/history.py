"""Replaying 1,000 commits of the ledger."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median

from bench.figures import Figure, interleaved
from bench.programs import ENVIRONMENT
from bench.project import ITEMS, LEDGER
from bench.run import Run
from featledger.git.repository import find_repository
from featledger.history.replay import replay

COMMITS = 1000


def measure(run: Run) -> Iterator[Figure]:
    project = run.new_project()
    _commit_work(project)
    repository = find_repository(project)
    assert repository
    folders = (repository.git_dir / f"cache-{number}" for number in count())

    def replayed(folder: Path, head: str = "HEAD") -> float:
        return _milliseconds(lambda: replay(repository, LEDGER, folder, head=head))

    def git(*arguments: str, given: bytes = b"") -> Callable[[], float]:
        return lambda: _milliseconds(lambda: _git(project, *arguments, given=given))

    blobs = "".join(f"{revision.blob}\n" for revision in replay(repository, LEDGER, None).revisions)
    cold = interleaved(
        run.rounds(5), lambda: replayed(next(folders)), git("cat-file", "--batch", given=blobs.encode())
    )
    yield Figure(f"replay of {COMMITS:,} commits, cold", "ms", *cold, target=1000)
    warm = next(folders)
    yield Figure(
        "replay, cached", "ms", *interleaved(run.rounds(9), lambda: replayed(warm), git("log")), target=150
    )
    behind = next(folders)
    times = [replayed(behind, f"HEAD~{back}") for back in reversed(range(10))][1:]
    yield Figure("replay after one new commit", "ms", median(times), target=150)


def _commit_work(project: Path) -> None:
    """Each commit changes the header and two items far apart; every tenth also moves one."""
    items = json.loads((project / LEDGER).read_text())["features"]
    stream = []
    for number in range(COMMITS):
        item = items[number * 7 % ITEMS]
        item["status"] = "in_progress" if item["status"] == "passing" else "passing"
        items[(number * 7 + ITEMS // 2) % ITEMS]["notes"] = f"Looked at in round {number}"
        if number % 10 == 0:
            items.append(items.pop(number % ITEMS))
        text = json.dumps({"updated": f"round {number}", "features": items}, indent=2)
        stream += [
            "commit refs/heads/main",
            f"committer Bench <bench@example.com> {int(time.time()) + number} +0000",
            "data 4\nWork",
            *([] if number else ["from refs/heads/main^0"]),
            f"M 100644 inline {LEDGER}\ndata {len(text)}\n{text}\n",
        ]
    _git(project, "fast-import", "--quiet", given="\n".join(stream).encode())


def _git(project: Path, *arguments: str, given: bytes = b"") -> None:
    subprocess.run(
        ["git", *arguments], cwd=project, env=ENVIRONMENT, input=given, stdout=subprocess.DEVNULL, check=True
    )


def _milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000
