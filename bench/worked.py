"""A project that an agent has worked on for days: a long history, and a store full of runs."""

import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from bench.programs import ENVIRONMENT, FEATLEDGER, commit_all, git, timed
from bench.project import LEDGER, MODULES, Item, make_items, module_text, start_project
from featledger.model.items import State
from featledger.model.runs import Verdict
from featledger.project import open_project
from featledger.snapshot.build import take_snapshot
from featledger.store.runs import RUNS_KEPT_PER_ITEM, new_log

COMMITS = 300
COMMIT_WORD = "Advance"  # begins each commit's subject


def build(root: Path, size: int) -> None:
    items = [item | {"status": "not_started"} for item in make_items(size)]
    start_project(root, items)
    amend = ["git", "commit", "-q", "--amend", "--no-edit", f"--date={_when(-1)}"]
    timed(amend, root, ENVIRONMENT | {"GIT_COMMITTER_DATE": _when(-1)})
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=root, env=ENVIRONMENT, stdin=subprocess.PIPE, text=True) as importer:
        assert importer.stdin
        importer.stdin.writelines(_history(items))
    assert importer.returncode == 0
    git(root, "reset", "-q", "--hard")
    (root / "module_0.py").write_text(module_text(-1))
    commit_all(root, "Tidy up")
    _record_runs(root)


def cache_history(root: Path) -> None:
    """As any earlier sitting has. A kept project needs it again whenever the replay's source has changed."""
    timed([FEATLEDGER, "log", "--json"], root, patience=600)


def check(root: Path, size: int) -> None:
    status = json.loads(timed([FEATLEDGER, "status", "--json"], root)[1])
    tenth = size // 2 // 10
    proofs = [status["proof"][name] for name in ("verified", "stale", "claimed")]
    assert (status["total"], proofs) == (size, [6 * tenth, 3 * tenth, tenth]), status


def _when(commit: int) -> str:
    return f"{int(time.time()) - 900 * (COMMITS - commit)} +0000"


def _history(items: list[Item]) -> Iterator[str]:
    """Each commit changes a module and an item's notes, and passes its share of the first half."""

    def entry(item: Item) -> str:
        return indent(json.dumps(item, indent=2), "    ")

    def data(text: str) -> str:
        return f"data {len(text)}\n{text}\n"

    entries, half = [entry(item) for item in items], len(items) // 2
    # The ledgers come first, in a row, because fast-import takes each blob's delta against the one before.
    for number in range(COMMITS):
        first, after = half * number // COMMITS, half * (number + 1) // COMMITS
        items[first]["notes"] = f"Looked at in round {number}"
        for place in range(first, after):
            items[place] |= {"status": "passing", "evidence": f"round {number}: 1 passed"}
        for place in range(first, after + 1):
            entries[place] = entry(items[place])
        yield f"blob\nmark :{number + 1}\n"
        yield data('{\n  "features": [\n' + ",\n".join(entries) + "\n  ]\n}\n")
    for number in range(COMMITS):
        yield f"commit refs/heads/main\ncommitter Bench <bench@example.com> {_when(number)}\n"
        yield data(f"{COMMIT_WORD} to round {number}")
        yield "" if number else "from refs/heads/main^0\n"
        yield f"M 100644 :{number + 1} {LEDGER}\nM 100644 inline module_{number % MODULES}.py\n"
        yield data(module_text(MODULES + number))


def _record_runs(root: Path) -> None:
    """Of ten passing items, six last passed on this code, three on older code, and one never ran."""
    project = open_project(root)
    snapshot = take_snapshot(project)
    code, settings = project.code(snapshot.config).fingerprint, snapshot.config.spec_hash
    passing = [entry for entry in snapshot.entries if entry.state is State.PASSING]
    sweeps = min(RUNS_KEPT_PER_ITEM, max(2, 5000 // len(passing)))
    with project.store.writing() as db:
        runs = project.runs(db)
        for age in reversed(range(sweeps)):
            for place, entry in enumerate(passing):
                if place % 10 == 9:
                    continue
                on = code if age == 0 and place % 10 < 6 else f"{age:0{len(code)}}"
                log, item = new_log(project.store.logs), entry.item
                number = runs.begin(entry.key, entry.id, item.spec_hash, item.command, on, settings, "", log)
                runs.finish(number, Verdict.PASS, "1 passed in 0.31s", 0.31, on)
                if age == 0:
                    log.write_text("1 passed in 0.31s\n")
