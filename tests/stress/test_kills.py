import json
import os
import random
import signal
import sys
from collections import Counter
from functools import partial

import pytest

from featledger import files
from featledger.gate import transaction
from featledger.gate.transitions import block, claim, start
from featledger.gate.verification import verify
from featledger.snapshot.build import take_snapshot
from featledger.store import database
from support import LEDGER, Repo, feature, sized

KILLS = sized(40, 200)
PROJECTS = KILLS // 40  # a write costs by the item, and each kill needs an item of its own
WRITING_CODE = {files.__file__, database.__file__, transaction.__file__}

# The item before, the change, and its status after.
CHANGES = {
    "block": (feature, partial(block, reason="Later"), "blocked"),
    "claim": (feature, partial(claim, note="Saw it"), "passing"),
    "pass": (partial(feature, command="test -f app.py"), verify, "passing"),
    "fail": (partial(feature, status="passing", command="test -f gone.py"), verify, "failing"),
}


def stepping(work, at_step):
    """Does the work, calls `at_step` before each line of the write, and returns how many there were."""
    steps = 0

    def on_line(frame, event, _):
        nonlocal steps
        if event == "line":
            at_step(steps)
            steps += 1
        return on_line

    def on_call(frame, *_):
        begun = steps or frame.f_code is transaction._attempt.__code__
        # Decoding runs once a row, and would make a write longer as the store fills.
        writes = frame.f_code.co_filename in WRITING_CODE and frame.f_code.co_name != "decoding"
        return on_line if begun and writes else None

    sys.settrace(on_call)
    work()
    sys.settrace(None)
    return steps


def kill_at(fork, work, moment, from_outside):
    """From outside, the kill arrives a little later, and so can land inside a system call."""
    heard, told = os.pipe()

    def at_step(step):
        if step == moment:
            os.write(told, b"!") if from_outside else os.kill(os.getpid(), signal.SIGKILL)

    def doomed():
        assert stepping(work, at_step) > moment
        signal.pause()

    child = fork(doomed)
    os.close(told)
    os.read(heard, 1)
    os.close(heard)
    assert child.end() == -signal.SIGKILL


def leftovers(repo):
    return list(repo.root.rglob(f"*{files.TEMP_SUFFIX}"))


def kill_writes(repo, fork, chance, kills):
    """Counts what the kills left."""
    kinds = [*CHANGES, *chance.choices(list(CHANGES), weights=(8, 8, 3, 1), k=kills)]
    repo.write("app.py", "pass\n")
    padding = feature("LAST", notes="The file spans several buffers. " * 600)
    project = repo.begin(padding, *(CHANGES[kind][0](f"F{n}") for n, kind in enumerate(kinds)))
    take_snapshot(project)
    lengths, seen = {}, Counter()

    for number, kind in enumerate(kinds):
        id, (_, change, status) = f"F{number}", CHANGES[kind]
        work = partial(change, project, id)
        if kind not in lengths:
            lengths[kind] = fork(partial(stepping, work, lambda _: None)).result()
            continue
        old, old_items = project.ledger.read_bytes(), repo.items()

        # Most kills fall near the end, where the file is replaced. A few lines run only now and then.
        last = lengths[kind] - 4
        kill_at(fork, work, int(chance.triangular(0, last, last)), from_outside=number % 2)

        new = project.ledger.read_bytes()
        pairs = zip(old_items, json.loads(new)["features"], strict=True)
        changed = [(after["id"], after["status"]) for before, after in pairs if before != after]
        assert new == old or changed == [(id, status)]
        with project.store.writing(wait=False) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        snapshot = take_snapshot(project)
        assert "store" not in [finding.kind for finding in snapshot.findings]
        entry = snapshot.find(id)
        if entry.proof == "verified":
            assert kind == "pass" and new != old and entry.last_run.verdict == "pass"
        assert len(leftovers(repo)) <= 1
        seen.update({"old" if new == old else "new": 1, "leftover": len(leftovers(repo))})

    block(project, "LAST", "Later")
    assert repo.git("status", "--porcelain") == f"M {LEDGER}"
    return seen


@pytest.mark.sized
@pytest.mark.slow
def test_kills_at_random_moments_of_a_write(tmp_path, fork):
    chance, seen = random.Random(0), Counter()

    for number in range(PROJECTS):
        seen += kill_writes(Repo(tmp_path / f"shop-{number}"), fork, chance, KILLS // PROJECTS)

    assert seen["old"] + seen["new"] == KILLS
    assert all(seen[outcome] for outcome in ("old", "new", "leftover")), seen


def test_a_kill_between_the_ledger_and_the_store_leaves_only_a_claim(repo, fork):
    repo.write("app.py", "pass\n")
    project = repo.begin(feature("F1", command="test -f app.py"))

    def at_step(_):
        if repo.item("F1")["status"] == "passing":
            os.kill(os.getpid(), signal.SIGKILL)

    child = fork(partial(stepping, partial(verify, project, "F1"), at_step))
    child.process.join()

    assert child.end() == -signal.SIGKILL
    assert repo.snapshot().find("F1").proof == "claimed"
    verify(project, "F1")
    assert repo.snapshot().find("F1").proof == "verified"


def test_a_change_that_only_the_store_holds_clears_leftovers_too(repo):
    project = repo.begin(feature("F1", False))
    repo.write(f".{LEDGER}.abc{files.TEMP_SUFFIX}", "{")
    repo.write(f"..featledger.toml.abc{files.TEMP_SUFFIX}", "check")

    start(project, "F1")

    assert repo.git("status", "--porcelain") == ""
