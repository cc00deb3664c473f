import multiprocessing
import subprocess
import sys
from functools import partial

import pytest

from featledger.gate.transitions import block, unblock
from support import LEDGER, Repo, feature, sized

ADD_AN_ITEM = f"""
import json
ledger = json.load(open("{LEDGER}"))
ledger["features"].insert(0, {{"id": "NEW", "description": "A visitor signs up", "status": "not_started"}})
json.dump(ledger, open("{LEDGER}", "w"), indent=2)
"""


@pytest.mark.sized
@pytest.mark.slow
def test_eight_processes_making_fifty_changes_each_lose_none(repo, fork):
    # A write costs by the item. With few items, a writer blocks and unblocks its own in turn.
    shares = [[f"F{writer}-{number}" for number in range(sized(2, 50))] for writer in range(8)]
    project = repo.begin(*(feature(id) for share in shares for id in share))
    together = multiprocessing.get_context("fork").Barrier(len(shares))

    def work(share):
        together.wait()
        for lap in range(50 // len(share)):
            for id in share:
                # So that a later change cannot cover for a lost one.
                assert repo.item(id)["status"] == ("blocked" if lap % 2 else "not_started")
                unblock(project, id) if lap % 2 else block(project, id, f"waits for {id}")

    for child in [fork(partial(work, share)) for share in shares]:
        child.result()

    assert {item["status"] for item in repo.items()} == {"blocked"}
    snapshot = repo.snapshot()
    assert [entry.note for entry in snapshot.entries] == [f"waits for {id}" for ids in shares for id in ids]
    assert not snapshot.reviews


@pytest.mark.slow
def test_twenty_processes_and_an_outside_script_during_a_check(repo, launch, pause):
    check, ids = pause(), [f"F{number}" for number in range(20)]
    repo.begin(feature("SLOW", command=check.command), *map(feature, ids))
    together = multiprocessing.get_context("fork").Barrier(len(ids))

    verifying = launch("verify", "SLOW", "--json")
    with check:
        claiming = [launch("claim", id, "--note", "Saw it", prepare=together.wait) for id in ids]
        assert [done().code for done in claiming] == [0] * 20
        subprocess.run([sys.executable, "-c", ADD_AN_ITEM], cwd=repo.root, check=True)

    assert verifying().json["results"][0]["verdict"] == "pass"
    statuses = {item["id"]: item["status"] for item in repo.items()}
    assert statuses == {"NEW": "not_started", "SLOW": "passing"} | dict.fromkeys(ids, "passing")
    assert repo.snapshot().find("SLOW").proof == "verified"


@pytest.mark.slow
def test_twenty_processes_create_the_store_at_once(repo, launch):
    ids = [f"F{number}" for number in range(20)]
    repo.begin(*map(feature, ids))
    together = multiprocessing.get_context("fork").Barrier(len(ids))

    blocking = [launch("block", id, "--reason", "Later", "--json", prepare=together.wait) for id in ids]

    assert [done().err for done in blocking] == [""] * 20
    assert [item["status"] for item in repo.items()] == ["blocked"] * 20


def test_verify_from_a_subfolder_of_a_linked_worktree(repo, cli, tmp_path):
    repo.write("src/deep/app.py", "pass\n")
    repo.begin(feature("F1", command="test -f only-here.txt"))
    repo.git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    side = Repo(tmp_path / "side", init=False)
    side.write("only-here.txt", "yes\n")

    assert cli("verify", "F1", cwd=side.root / "src/deep").code == 0

    assert side.snapshot().find("F1").proof == "verified"
    assert side.git("status", "--porcelain").split() == ["M", LEDGER, "??", "only-here.txt"]
    assert repo.git("status", "--porcelain") == ""
    assert repo.snapshot().find("F1").proof == "none"
